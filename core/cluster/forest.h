#pragma once

#include <cstdint>
#include <limits>
#include <vector>

#include "core/cluster/disjoint_sets.h"
#include "core/cluster/points.h"
#include "core/cluster/shortlists.h"

namespace som {

// The clusters part of the way through Ward's method. Each is known by one of its points, and knows
// its cheapest partner among those on its shortlist.
class Forest {
 public:
  // Cuts each shortlist to `longest` clusters whenever it is looked at, and lowers its floor to
  // fit.
  Forest(const Points& points, int64_t longest);

  Centers centers() const { return {places_, weights_}; }
  bool Exists(int32_t cluster) const { return sets_.IsRoot(cluster); }

  // These three are as of the cluster's last Refresh.
  int32_t PartnerOf(int32_t cluster) const { return nodes_[cluster].partner; }
  double CostOf(int32_t cluster) const { return nodes_[cluster].cost; }
  double FloorOf(int32_t cluster) const { return nodes_[cluster].list.floor; }
  // Whether it has a partner, and no cluster off its list could be cheaper.
  bool IsSure(int32_t cluster) const {
    return PartnerOf(cluster) >= 0 && CostOf(cluster) <= FloorOf(cluster);
  }

  // Threads may do this for different clusters at once, if all that the lists name exist.
  void SetShortlist(int32_t cluster, Shortlist list);

  // Looks for the partner again if it has been joined to another. Returns whether it had.
  bool Refresh(int32_t cluster);

  // Makes the cluster's partner a part of it.
  void Absorb(int32_t cluster);

 private:
  struct Node {
    Shortlist list;
    int32_t partner = -1;
    double cost = std::numeric_limits<double>::infinity();
    int32_t looked_at = 0;  // Both in merges since the start.
    int32_t changed_at = 0;
  };

  void FindPartner(int32_t cluster);

  MatrixOf<double> places_;  // About the points' mean, so that they lose little as float32.
  std::vector<double> weights_;
  std::vector<Node> nodes_;
  DisjointSets sets_;
  int64_t longest_;
  int32_t merges_ = 0;
};

}  // namespace som

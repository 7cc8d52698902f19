#include "core/search/cuda/row_search.h"

#include <algorithm>
#include <cmath>
#include <mutex>

namespace som::cuda {
namespace {

static_assert(sizeof(DeviceMatch) == sizeof(Match) &&
              offsetof(DeviceMatch, distance) == offsetof(Match, distance));

// Gaps double the filter's work. If they are too rare to show in the sample, it is cheaper to
// compare those few rows with every unit. Under cosine that is the only way, since a gap changes
// the length of every unit.
bool FilterTakesGaps(MatrixView sample, const Measure& measure) {
  return measure.metric == Metric::kEuclidean &&
         std::ranges::any_of(sample.values(), [](float value) { return std::isnan(value); });
}

absl::Status Nothing(const Slab& /*slab*/, cudaStream_t /*stream*/) { return absl::OkStatus(); }

}  // namespace

absl::StatusOr<std::unique_ptr<RowSearch>> RowSearch::Create(
    const Samples& samples, const Measure& measure, Options options,
    absl::FunctionRef<void(DeviceMemory&)> take_more) {
  const Matrix sample = SampleRows(samples.rows);
  const Dimensions dimensions{.rows = samples.rows.rows(),
                              .features = static_cast<int>(sample.cols()),
                              .units = static_cast<int>(options.units),
                              .k = options.k,
                              .gaps = FilterTakesGaps(sample, measure),
                              .weighted = options.training && !samples.weights.empty(),
                              .training = options.training};
  std::unique_ptr<RowSearch> search(new RowSearch(samples));
  for (Stream& stream : search->streams_) {
    SOM_ASSIGN_OR_RETURN(stream, MakeStream());
  }
  const int64_t largest = std::max(dimensions.rows, options.units) * sample.cols() * sizeof(float);
  SOM_ASSIGN_OR_RETURN(search->courier_, Courier::Create(largest));

  // Two jobs must not both plan on the same free memory.
  static std::mutex planning;
  const std::lock_guard lock(planning);
  SOM_ASSIGN_OR_RETURN(const int64_t budget, MemoryBudget());
  DeviceMemory& memory = search->memory_;
  take_more(memory);
  const int64_t space_bytes = (kMostGroups + 2) * (sample.cols() + 1) * sizeof(double);
  SOM_ASSIGN_OR_RETURN(Layout layout,
                       PlanLayout(dimensions, budget - memory.bytes() - space_bytes));
  const Groups groups = FindGroups(sample, measure, layout.groups);
  layout.groups = groups.centers.rows();
  search->arrays_ = TakeArrays(memory, dimensions, layout);
  SOM_RETURN_IF_ERROR(search->Describe(dimensions, measure, groups));
  return search;
}

absl::Status RowSearch::Describe(const Dimensions& dimensions, const Measure& measure,
                                 const Groups& groups) {
  space_ = {.features = dimensions.features,
            .depth = DepthOf(dimensions),
            .groups = static_cast<int>(groups.centers.rows()),
            .cosine = measure.metric == Metric::kCosine,
            .gaps = dimensions.gaps};
  const auto put = [&](std::span<const double> values, const double*& target) {
    double* array = nullptr;
    memory_.Take(array, std::ssize(values));
    target = array;
    SOM_RETURN_IF_ERROR(memory_.status());
    return courier_.Upload(values, array, stream());
  };
  std::vector<double> root_mask = measure.mask;
  for (double& weight : root_mask) weight = std::sqrt(weight);
  SOM_RETURN_IF_ERROR(put(measure.mask, space_.mask));
  SOM_RETURN_IF_ERROR(put(root_mask, space_.root_mask));
  SOM_RETURN_IF_ERROR(
      put(MatrixOf<double>::CopyOf(groups.centers.view()).values(), space_.centers));
  SOM_RETURN_IF_ERROR(put(groups.scales, space_.scales));
  return courier_.Upload(groups.centers.values(), arrays_.lists.centers, stream());
}

absl::Status RowSearch::Load(const Slab& slab, cudaStream_t stream) {
  const MatrixView rows = samples_.rows.Slice(slab.first_row, slab.first_row + slab.rows);
  SOM_RETURN_IF_ERROR(courier_.Upload(rows.values(), slab.values, stream));
  if (slab.weights != nullptr) {
    SOM_RETURN_IF_ERROR(courier_.Upload(
        std::span(samples_.weights).subspan(slab.first_row, slab.rows), slab.weights, stream));
  }
  return Check(PackRows(space_, arrays_.lists, slab, stream));
}

// Slabs alternate between two streams, so that one is copied while the other is searched. `collect`
// is called for a slab once the next one is under way, and may wait for it.
absl::Status RowSearch::Search(MatrixView codebook, Goal goal, Visitor visit, Visitor collect,
                               const std::stop_token& stop) {
  SOM_RETURN_IF_ERROR(courier_.Upload(codebook.values(), arrays_.lists.codebook, stream()));
  SOM_RETURN_IF_ERROR(Check(FindReferences(space_, arrays_.lists, stream())));
  SOM_RETURN_IF_ERROR(Check(PackUnits(space_, arrays_.lists, stream())));
  // The other stream needs the lists too.
  if (arrays_.resident.size() != 1 || !resident()) {
    SOM_RETURN_IF_ERROR(Check(cudaStreamSynchronize(stream())));
  }

  Slab last{};
  size_t turn = 0;
  const auto finish_last = [&] {
    if (turn == 0) return absl::OkStatus();
    cudaStream_t stream = streams_[(turn - 1) % 2].get();
    SOM_RETURN_IF_ERROR(collect(last, stream));
    return Check(cudaStreamSynchronize(stream));
  };
  for (int64_t first = 0; first < samples_.rows.rows(); first += last.rows, ++turn) {
    SOM_RETURN_IF_ERROR(CheckStop(stop));
    cudaStream_t stream = streams_[turn % 2].get();
    const bool stays = turn < arrays_.resident.size();
    Slab slab = stays ? arrays_.resident[turn] : arrays_.streamed[turn % 2];
    if (!stays) {
      slab.first_row = first;
      slab.rows = std::min<int64_t>(slab.rows, samples_.rows.rows() - first);
      slab.places = PlacesFor(slab.rows, space_.groups);
    }
    if (turn >= loaded_) {
      SOM_RETURN_IF_ERROR(Load(slab, stream));
      if (stays) ++loaded_;
    }
    if (goal.k <= kMostFiltered) {
      SOM_RETURN_IF_ERROR(Check(Filter(space_, arrays_.lists, slab, goal, stream)));
    }
    SOM_RETURN_IF_ERROR(Check(Settle(space_, arrays_.lists, slab, goal, stream)));
    SOM_RETURN_IF_ERROR(visit(slab, stream));
    SOM_RETURN_IF_ERROR(finish_last());
    last = slab;
  }
  return finish_last();
}

absl::Status RowSearch::FindWinners(MatrixView codebook, Visitor visit,
                                    const std::stop_token& stop) {
  return Search(codebook, {.k = 1, .matches = false}, visit, Nothing, stop);
}

absl::StatusOr<Matches> RowSearch::FindNearest(MatrixView codebook, int k,
                                               const std::stop_token& stop) {
  Matches matches = Matches::Uninitialized(samples_.rows.rows(), k);
  const auto collect = [&](const Slab& slab, cudaStream_t stream) {
    const auto part = matches.span().Slice(slab.first_row, slab.first_row + slab.rows);
    return courier_.Download(slab.matches, part.values(), stream);
  };
  SOM_RETURN_IF_ERROR(Search(codebook, {.k = k, .matches = true}, Nothing, collect, stop));
  return matches;
}

}  // namespace som::cuda

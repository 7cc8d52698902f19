#pragma once

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <string>

#include "gtest/gtest.h"
#include "server/store/store.h"

namespace som::server {

class TemporaryFolder {
 public:
  TemporaryFolder() {
    std::string pattern = std::filesystem::temp_directory_path() / "som-XXXXXX";
    path_ = mkdtemp(pattern.data());
  }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }

  const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

class WithStore : public testing::Test {
 protected:
  WithStore() { Reopen(); }

  void Reopen() {
    store_.reset();
    store_ = std::make_unique<Store>(Folder::Open(folder_.path()).value());
  }

  size_t CountBlobs() const { return store_->folder->blobs().List().size(); }

  static Table SomeRows() {
    Matrix rows(10, 2);
    for (int i = 0; i < 20; ++i) rows.values()[i] = static_cast<float>(i * i % 7);
    return Table::FromMatrix(std::move(rows)).value();
  }

  TemporaryFolder folder_;
  std::unique_ptr<Store> store_;
};

}  // namespace som::server

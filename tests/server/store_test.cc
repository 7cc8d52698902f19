#include <cstdio>
#include <fstream>

#include "core/train/train.h"
#include "gmock/gmock.h"
#include "proto/address.h"
#include "server/server.h"
#include "server/store/backup.h"
#include "server/store/names.h"
#include "tests/server/fixtures.h"

namespace som::server {
namespace {

using StoreTest = WithStore;

TEST_F(StoreTest, ARepeatedRequestMakesNoSecondDataset) {
  const v1::Dataset first = store_->datasets.Add("rows", SomeRows(), "request").value();
  Reopen();
  EXPECT_EQ(store_->datasets.Add("rows", SomeRows(), "request").value().SerializeAsString(),
            first.SerializeAsString());
  EXPECT_TRUE(absl::IsAlreadyExists(store_->datasets.Add("rows", SomeRows(), "other").status()));
  EXPECT_EQ(CountBlobs(), 1);
}

TEST_F(StoreTest, ARepeatedRequestMakesNoSecondRevision) {
  const Map map = ImportMap({.vectors = SomeRows()}, {.size = GridSize{5, 2}}).value();
  v1::Map summary;
  summary.set_name("map");
  EXPECT_EQ(store_->maps.Add(map, summary, "request").value().revision(), 1);
  EXPECT_EQ(store_->maps.Add(map, summary, "request").value().revision(), 1);
  EXPECT_EQ(store_->maps.Add(map, summary, "").value().revision(), 2);
  EXPECT_EQ(store_->maps.Add(map, summary, "").value().revision(), 3);
  EXPECT_EQ(CountBlobs(), 3);
}

TEST_F(StoreTest, PagesHoldEachDatasetOnceInOrder) {
  for (const char* name : {"d", "b", "a", "c"}) {
    ASSERT_TRUE(store_->datasets.Add(name, SomeRows(), "").ok());
  }
  v1::ListDatasetsRequest request;
  request.set_page_size(2);
  std::string seen;
  do {
    const v1::ListDatasetsResponse page = store_->datasets.List(request).value();
    for (const v1::Dataset& dataset : page.datasets()) seen += dataset.name();
    seen += "|";
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  EXPECT_EQ(seen, "ab|cd|");
}

TEST_F(StoreTest, OpeningSweepsOutOrphansAndNothingElse) {
  ASSERT_TRUE(store_->datasets.Add("rows", SomeRows(), "").ok());
  store_->datasets.Stage(SomeRows()).value().blob->Keep();  // As a crash before the commit would.
  const std::filesystem::path foreign = folder_.path() / "blobs" / "notes.txt";
  std::ofstream(foreign) << "not ours";
  Reopen();
  EXPECT_EQ(CountBlobs(), 1);
  EXPECT_TRUE(exists(foreign));
  EXPECT_EQ(store_->datasets.Open("rows").value().rows(), 10);
}

TEST_F(StoreTest, ALostCatalogueDoesNotCostTheBlobs) {
  ASSERT_TRUE(store_->datasets.Add("rows", SomeRows(), "").ok());
  store_.reset();
  std::filesystem::remove(folder_.path() / "catalog.db");
  EXPECT_TRUE(absl::IsDataLoss(Folder::Open(folder_.path()).status()));
  EXPECT_EQ(Blobs(folder_.path() / "blobs").List().size(), 1);
}

TEST_F(StoreTest, AFailedTransactionLeavesNothing) {
  StagedDataset staged = store_->datasets.Stage(SomeRows()).value();
  staged.summary.set_name("rows");
  const absl::Status status = store_->folder->catalog().Transact([&] {
    SOM_RETURN_IF_ERROR(store_->datasets.Insert(staged, ""));
    return absl::AbortedError("");
  });
  EXPECT_TRUE(absl::IsAborted(status));
  EXPECT_EQ(store_->datasets.Count().value(), 0);
}

TEST_F(StoreTest, AnOpenTableOutlivesItsDataset) {
  ASSERT_TRUE(store_->datasets.Add("rows", SomeRows(), "").ok());
  const Table table = store_->datasets.Open("rows").value();
  ASSERT_TRUE(store_->datasets.Delete("rows").ok());
  EXPECT_EQ(table.AsText(1), SomeRows().AsText(1));
}

TEST_F(StoreTest, ABackupHasWhatIsDeletedWhileItIsWritten) {
  for (const char* name : {"a", "b"}) ASSERT_TRUE(store_->datasets.Add(name, SomeRows(), "").ok());
  const TemporaryFolder restored;
  FILE* tar = popen(("tar -x -C " + restored.path().string()).c_str(), "w");
  const absl::Status written = WriteBackup(*store_->folder, [&](std::string_view bytes) {
    for (const char* name : {"a", "b"}) store_->datasets.Delete(name).IgnoreError();
    std::fwrite(bytes.data(), 1, bytes.size(), tar);
    return absl::OkStatus();
  });
  ASSERT_EQ(pclose(tar), 0);
  ASSERT_TRUE(written.ok());
  EXPECT_EQ(CountBlobs(), 0);
  Store copy(Folder::Open(restored.path()).value());
  for (const char* name : {"a", "b"}) EXPECT_EQ(copy.datasets.Open(name).value().rows(), 10);
}

TEST_F(StoreTest, ADeletionSucceedsOnAFullDiskByGivingUpTheReserve) {
  const std::filesystem::path reserve = folder_.path() / "reserve";
  const auto needs_room = [&] { return exists(reserve) ? DiskFull("") : absl::OkStatus(); };
  ASSERT_TRUE(store_->datasets.Add("rows", SomeRows(), "").ok());
  EXPECT_FALSE(store_->folder->catalog().Transact(needs_room).ok());
  EXPECT_TRUE(store_->folder->TransactOnReserve(needs_room).ok());
  ASSERT_TRUE(store_->datasets.Delete("rows").ok());
  EXPECT_EQ(file_size(reserve), 1 << 20);
}

TEST(Cache, ForgetsWhatWasUsedLongestAgo) {
  Cache<int> cache(2);
  std::string loaded;
  for (const char* key : {"a", "b", "a", "c", "a", "b"}) {
    const auto load = [&]() -> absl::StatusOr<Cache<int>::Handle> {
      loaded += key;
      return std::make_shared<int>();
    };
    ASSERT_TRUE(cache.Get(key, load).ok());
  }
  EXPECT_EQ(loaded, "abcb");
}

TEST(Names, ShorteningKeepsCharactersWhole) { EXPECT_EQ(Shorten("aéb", 2), "a..."); }

TEST(Addresses, OnlyLoopbackAndUnixSocketsAreLocal) {
  for (const char* address : {"127.0.0.1:1", "127.8.0.1:1", "localhost:1", "[::1]:1", "unix:s"}) {
    EXPECT_TRUE(IsLocalAddress(address)) << address;
  }
  for (const char* address : {"0.0.0.0:1", "[::]:1", ":1", "192.0.2.1:1", "127.0.0.1.invalid:1"}) {
    EXPECT_FALSE(IsLocalAddress(address)) << address;
  }
}

TEST(Addresses, AServerBeyondLoopbackNeedsTheFlag) {
  // The folder cannot be made, so nothing listens even once the address has passed.
  ServerOptions options{.listen = "0.0.0.0:0", .data_dir = "/dev/null/data"};
  EXPECT_THAT(Server::Start(options).status().ToString(), testing::HasSubstr("--insecure"));
  options.access.insecure = true;
  EXPECT_THAT(Server::Start(options).status().ToString(), testing::HasSubstr("/dev/null/data"));
}

}  // namespace
}  // namespace som::server

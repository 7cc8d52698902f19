#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "absl/functional/function_ref.h"
#include "core/base/status.h"
#include "core/io/bytes.h"
#include "google/protobuf/message_lite.h"

struct sqlite3;
struct sqlite3_stmt;

namespace som::server {

// One SQLite connection, safe to use from many threads.
class Database {
 public:
  using Argument = std::variant<int64_t, std::string_view, const google::protobuf::MessageLite*>;
  using Arguments = std::initializer_list<Argument>;

  struct Value {
    int64_t number = 0;
    std::string bytes;  // A number's is its decimal text.
  };
  using Row = std::vector<Value>;

  static absl::StatusOr<std::unique_ptr<Database>> Open(const std::string& path);
  ~Database();

  // Whether closing leaves the write-ahead log as it is, and does not move it into the database.
  void KeepLogOnClose(bool keep);

  // Any number of statements, without arguments or results.
  absl::Status RunScript(const std::string& sql);

  // These take one statement as a literal, which is prepared once.
  absl::StatusOr<std::vector<Row>> Query(const char* sql, Arguments arguments = {});
  absl::Status Run(const char* sql, Arguments arguments = {});
  // The first value of a statement that always gives a row.
  absl::StatusOr<int64_t> Number(const char* sql, Arguments arguments = {});

  // Commits all that `work` does, or on an error none of it. Other threads wait meanwhile.
  // Within another transaction, it becomes part of that one.
  absl::Status Transact(absl::FunctionRef<absl::Status()> work);

  // The whole database, as the content of one file.
  absl::StatusOr<Bytes> Snapshot();

 private:
  Database() = default;
  absl::Status Check(int result) const;

  std::recursive_mutex mutex_;
  sqlite3* connection_ = nullptr;
  std::map<const char*, sqlite3_stmt*> statements_;
};

template <typename Message>
absl::StatusOr<Message> Parse(const Database::Value& value) {
  Message message;
  if (!message.ParseFromString(value.bytes)) {
    return absl::DataLossError("a record of the catalogue is damaged");
  }
  return message;
}

}  // namespace som::server

#include "server/store/database.h"

#include <sqlite3.h>

#include "absl/cleanup/cleanup.h"
#include "server/store/file.h"

namespace som::server {
namespace {

int Bind(sqlite3_stmt* statement, int index, const Database::Argument& argument) {
  if (const auto* number = std::get_if<int64_t>(&argument)) {
    return sqlite3_bind_int64(statement, index, *number);
  }
  if (const auto* text = std::get_if<std::string_view>(&argument)) {
    // A null pointer would bind NULL.
    return sqlite3_bind_text64(statement, index, text->empty() ? "" : text->data(), text->size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }
  const std::string bytes =
      std::get<const google::protobuf::MessageLite*>(argument)->SerializeAsString();
  // NOLINTNEXTLINE(performance-no-int-to-ptr): SQLite's own macro.
  return sqlite3_bind_blob64(statement, index, bytes.data(), bytes.size(), SQLITE_TRANSIENT);
}

Database::Row ReadRow(sqlite3_stmt* statement) {
  Database::Row row(sqlite3_column_count(statement));
  for (int i = 0; i < std::ssize(row); ++i) {
    if (sqlite3_column_type(statement, i) == SQLITE_INTEGER) {
      row[i].number = sqlite3_column_int64(statement, i);
    }
    if (const void* bytes = sqlite3_column_blob(statement, i)) {
      row[i].bytes.assign(static_cast<const char*>(bytes), sqlite3_column_bytes(statement, i));
    }
  }
  return row;
}

absl::StatusCode CodeFor(int result) {
  switch (result) {
    case SQLITE_NOMEM:
      return absl::StatusCode::kResourceExhausted;
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
      return absl::StatusCode::kDataLoss;
    default:
      return absl::StatusCode::kInternal;
  }
}

}  // namespace

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const std::string& path) {
  std::unique_ptr<Database> database(new Database);
  SOM_RETURN_IF_ERROR(database->Check(sqlite3_open(path.c_str(), &database->connection_)));
  return database;
}

Database::~Database() {
  for (const auto& [sql, statement] : statements_) sqlite3_finalize(statement);
  sqlite3_close(connection_);
}

void Database::KeepLogOnClose(bool keep) {
  sqlite3_db_config(connection_, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, int{keep}, nullptr);
}

absl::Status Database::Check(int result) const {
  if (result == SQLITE_OK || result == SQLITE_DONE) return absl::OkStatus();
  const std::string message = absl::StrFormat("the catalogue: %s", sqlite3_errmsg(connection_));
  return result == SQLITE_FULL ? DiskFull(message) : absl::Status(CodeFor(result), message);
}

absl::Status Database::RunScript(const std::string& sql) {
  const std::lock_guard lock(mutex_);
  return Check(sqlite3_exec(connection_, sql.c_str(), nullptr, nullptr, nullptr));
}

absl::StatusOr<std::vector<Database::Row>> Database::Query(const char* sql, Arguments arguments) {
  const std::lock_guard lock(mutex_);
  sqlite3_stmt*& statement = statements_[sql];
  if (statement == nullptr) {
    SOM_RETURN_IF_ERROR(Check(sqlite3_prepare_v2(connection_, sql, -1, &statement, nullptr)));
  }
  const absl::Cleanup reset = [&] { sqlite3_reset(statement); };
  int index = 0;
  for (const Argument& argument : arguments) {
    SOM_RETURN_IF_ERROR(Check(Bind(statement, ++index, argument)));
  }
  std::vector<Row> rows;
  int result = 0;
  while ((result = sqlite3_step(statement)) == SQLITE_ROW) rows.push_back(ReadRow(statement));
  SOM_RETURN_IF_ERROR(Check(result));
  return rows;
}

absl::Status Database::Run(const char* sql, Arguments arguments) {
  return Query(sql, arguments).status();
}

absl::StatusOr<int64_t> Database::Number(const char* sql, Arguments arguments) {
  SOM_ASSIGN_OR_RETURN(const std::vector<Row> rows, Query(sql, arguments));
  return rows.at(0).at(0).number;
}

absl::Status Database::Transact(absl::FunctionRef<absl::Status()> work) {
  const std::lock_guard lock(mutex_);
  if (sqlite3_get_autocommit(connection_) == 0) return work();
  SOM_RETURN_IF_ERROR(Run("BEGIN"));
  absl::Cleanup roll_back = [&] { Run("ROLLBACK").IgnoreError(); };
  SOM_RETURN_IF_ERROR(work());
  SOM_RETURN_IF_ERROR(Run("COMMIT"));
  std::move(roll_back).Cancel();
  return absl::OkStatus();
}

absl::StatusOr<Bytes> Database::Snapshot() {
  const std::lock_guard lock(mutex_);
  sqlite3_int64 size = 0;
  const std::shared_ptr<void> image(sqlite3_serialize(connection_, "main", &size, 0), sqlite3_free);
  if (!image) return absl::ResourceExhaustedError("the catalogue cannot be copied into memory");
  return Bytes{{static_cast<const char*>(image.get()), static_cast<size_t>(size)}, image};
}

}  // namespace som::server

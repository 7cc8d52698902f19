#include "client/cli/output.h"

#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <csignal>
#include <cstdio>
#include <filesystem>

#include "absl/cleanup/cleanup.h"
#include "client/cli/text.h"
#include "core/base/csv_field.h"
#include "google/protobuf/util/json_util.h"

namespace som::cli {
namespace {

std::atomic<const char*> unfinished_file = nullptr;

void RemoveUnfinishedFile(int signal) {
  if (const char* path = unfinished_file) unlink(path);
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

absl::Status Check(bool succeeded, const std::string& name) {
  return succeeded ? absl::OkStatus() : absl::ErrnoToStatus(errno, "cannot write " + name);
}

absl::Status Write(FILE* stream, const std::string& name, std::string_view bytes) {
  return Check(std::fwrite(bytes.data(), 1, bytes.size(), stream) == bytes.size(), name);
}

// Of the control characters, only those that lay a table out get through.
std::string ForTerminal(std::string_view bytes) {
  std::string shown;
  while (!bytes.empty()) {
    const size_t end = std::min(bytes.find_first_of("\n\t"), bytes.size());
    shown += Printable(std::string(bytes.substr(0, end)));
    shown += bytes.substr(end, 1);
    bytes.remove_prefix(std::min(end + 1, bytes.size()));
  }
  return shown;
}

// Each piece is passed on at once, for a reader at the other end of a pipe.
absl::Status Fill(FILE* stream, const std::string& name, Download download) {
  const bool is_terminal = isatty(fileno(stream)) != 0;
  return download([&](const v1::FileChunk& chunk) {
    SOM_RETURN_IF_ERROR(is_terminal ? Write(stream, name, ForTerminal(chunk.data()))
                                    : Write(stream, name, chunk.data()));
    return Check(std::fflush(stream) == 0, name);
  });
}

absl::Status Replace(const std::filesystem::path& target, const std::string& name,
                     Download download) {
  const std::string draft =
      std::filesystem::path(target).replace_filename(absl::StrFormat(".som-%d.part", getpid()));
  unfinished_file = draft.c_str();
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGXFSZ}) {
    if (std::signal(signal, RemoveUnfinishedFile) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(draft.c_str(), "wbx"), std::fclose);
  const absl::Cleanup clean_up = [&] {
    if (stream) unlink(draft.c_str());
    unfinished_file = nullptr;
  };
  SOM_RETURN_IF_ERROR(Check(stream != nullptr, name));
  if (struct stat earlier{}; stat(target.c_str(), &earlier) == 0) {
    fchmod(fileno(stream.get()), earlier.st_mode & ACCESSPERMS);
  }
  SOM_RETURN_IF_ERROR(Fill(stream.get(), name, download));
  return Check(fsync(fileno(stream.get())) == 0 && std::rename(draft.c_str(), target.c_str()) == 0,
               name);
}

absl::Status SaveFile(const std::string& path, Download download) {
  std::error_code absent;
  const std::filesystem::file_status kind = std::filesystem::status(path, absent);
  if (!exists(kind)) return Replace(path, path, download);
  if (is_regular_file(kind)) {
    return Replace(std::filesystem::canonical(path, absent), path, download);
  }
  // A pipe or a device is written to, not replaced.
  const std::unique_ptr<FILE, int (*)(FILE*)> stream(std::fopen(path.c_str(), "wb"), std::fclose);
  SOM_RETURN_IF_ERROR(Check(stream != nullptr, path));
  return Fill(stream.get(), path, download);
}

}  // namespace

absl::Status Print(std::string_view text) { return Write(stdout, "the output", text); }

absl::Status FlushOutput() { return Check(std::fflush(stdout) == 0, "the output"); }

absl::Status PrintJson(const google::protobuf::Message& message) {
  google::protobuf::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
#if GOOGLE_PROTOBUF_VERSION >= 5026000
  options.always_print_fields_with_no_presence = true;
#else
  options.always_print_primitive_fields = true;
#endif
  std::string json;
  const auto status = google::protobuf::util::MessageToJsonString(message, &json, options);
  return status.ok() ? Print(json + "\n") : absl::InternalError(status.ToString());
}

absl::Status ShowDone(const Session& session, const absl::Status& status) {
  return status.ok() && session.json ? Print("{}\n") : status;
}

void AppendText(std::string& csv, const std::string& text, char after) {
  static const bool is_terminal = isatty(STDOUT_FILENO) != 0;
  AppendCsvField(is_terminal ? Printable(text) : text, csv);
  csv += after;
}

absl::Status Export(const Session& session, const std::string& path, Download download) {
  if (path != "-") return ShowDone(session, SaveFile(path, download));
  if (session.json)
    return Invalid("this command writes a file, not JSON; leave out --json or add -o FILE");
  return Fill(stdout, "the output", download);
}

}  // namespace som::cli

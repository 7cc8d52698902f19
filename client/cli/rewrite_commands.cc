#include "client/cli/output.h"
#include "client/cli/shared_options.h"

namespace som::cli {
namespace {

void DeclareRewrite(const Command& command, v1::Rewrite rewrite,
                    const std::vector<std::string>& examples) {
  auto& request = command.Keep<v1::RewriteRowsRequest>();
  auto& rows = command.Keep<RowArguments>();
  request.set_rewrite(rewrite);
  AddMapArgument(command, *request.mutable_map());
  const std::string& path = AddOutputFile(command, *request.mutable_file(), "--output-format");
  if (rewrite != v1::REWRITE_NORMALIZE) {
    command.Field({"--add", "COL,...", "Predict features that the rows lack; repeatable"}, request,
                  "add");
    AddDevice(command, request);
  }
  AddSource(command, rows);
  command.Examples(examples);
  command.Run([&](const Session& session) {
    return rows.Use([&](const client::Source& source) {
      return Export(session, path, [&](client::Receiver<v1::FileChunk> receive) {
        return session.client.RewriteRows(request, source, receive);
      });
    });
  });
}

}  // namespace

void AddRewriteCommands(const Command& som) {
  DeclareRewrite(
      som.Subcommand("fill", "Fill missing values in from each row's best unit"), v1::REWRITE_FILL,
      {"som fill survey gaps.csv -o whole.csv", "som fill load today.csv --add tomorrow"});
  DeclareRewrite(som.Subcommand("quantize", "Replace each row by its best unit's prototype"),
                 v1::REWRITE_QUANTIZE, {"som quantize palette pixels.npy -o few-colours.npy"});
  DeclareRewrite(som.Subcommand("normalize", "Write rows as a map sees them"),
                 v1::REWRITE_NORMALIZE, {"som normalize iris new.csv -o scaled.csv"});
}

}  // namespace som::cli

#include "client/cli/fields.h"
#include "client/cli/output.h"
#include "client/cli/shared_options.h"
#include "client/cli/text.h"
#include "som/v1/picture_service.pb.h"

namespace som::cli {
namespace {

template <typename Request>
using Draw = absl::Status (client::Client::*)(const Request&, const std::optional<client::Source>&,
                                              client::Receiver<v1::FileChunk>) const;

// Declares the rest of a command that saves what `draw` makes of `request` to `path`.
template <typename Request>
void Finish(const Command& command, Request& request, const std::string& path, Draw<Request> draw) {
  auto& rows = command.Keep<RowArguments>();
  command.Field({"--palette", "", "Default: viridis"}, request, "palette");
  command.Field({"--title", "TEXT", "Default: the map's name"}, request, "title");
  AddMapArgument(command, *request.mutable_map());
  AddRows(command, {"SOURCE", "", "Files, - or a dataset (default: the training rows)"}, rows)
      .Required(false)
      .Repeatable();
  command.Run([&request, &path, &rows, draw](const Session& session) {
    const auto save = [&](const std::optional<client::Source>& source) {
      return Export(session, path, [&](client::Receiver<v1::FileChunk> receive) {
        return (session.client.*draw)(request, source, receive);
      });
    };
    if (!rows.paths.empty()) return rows.Use(save);
    if (rows.roles.ByteSizeLong() + rows.reading.ByteSizeLong() > 0) {
      return Invalid("options for columns and for reading files need SOURCE");
    }
    return save(std::nullopt);
  });
}

void DeclarePlot(const Command& command) {
  auto& request = command.Keep<v1::PlotRequest>();
  auto& path = command.Keep<std::string>();
  command
      .Add({"-o,--output", "FILE", "Ends in .png, .svg or .pdf; - is standard output"},
           [&](const std::string& value) {
             path = value;
             request.set_file_name(value == "-" ? "" : Printable(value));
             return absl::OkStatus();
           })
      .Required();
  command.Field({"--output-format", "", "Default: from the file's ending"}, request, "format");
  command.Field({"--show", "KIND[+OVERLAY...][:COL,...]",
                 "A panel; repeatable (default: an overview)\n"
                 "On the cells: umatrix, distances, components, hits, labels,\n"
                 "  frequencies, clusters, trajectory, profiles\n"
                 "Overlays for those: hits, labels, frequencies, borders, trajectory\n"
                 "With axes: training, grid, prototypes, mesh, surface"},
                request, "show");
  command.Field({"--across", "N", "Panels in a row"}, request, "across");
  command.Field({"--width", "N", "Scales the sheet to so many pixels, or points in SVG and PDF"},
                request, "width");
  command.Field({"--mode", "", "Of a U-matrix's unit cells (default: median)"}, request, "mode");
  command.Field({"--marker-size", "COL", "Sizes the markers of prototypes and meshes"}, request,
                "marker_size");
  command.Add({"--view", "AZIMUTH,ELEVATION", "In degrees, for three axes (default: -37.5,28)"},
              [&request](const std::string& value) {
                return SetFields(*request.mutable_view(), value, ',', 2,
                                 "AZIMUTH,ELEVATION, such as -80,45");
              });
  command.Field({"--snapshots", "STEP,...", "Draws the panels for each of these snapshots"},
                request, "snapshots");
  command.Examples({"som plot iris -o overview.png",
                    "som plot iris --show umatrix+hits --show components:petal_length -o two.pdf",
                    "som plot iris --show mesh:pc1,pc2,pc3 --palette grey -o mesh.svg",
                    "som plot plant today.csv --show umatrix+trajectory -o today.png"});
  Finish(command, request, path, &client::Client::Plot);
}

void DeclareReport(const Command& command) {
  auto& request = command.Keep<v1::ReportRequest>();
  auto& path = command.Keep<std::string>();
  command
      .Add({"-o,--output", "FILE", "The HTML page; - is standard output"},
           [&path](const std::string& value) {
             path = value;
             return absl::OkStatus();
           })
      .Required();
  command.Field(
      {"--max-rows", "N", "The most rows in the page; 0 leaves them out (default: 20,000)"},
      request, "max_rows");
  command.Examples(
      {"som report iris -o iris.html", "som report iris new.csv --id name -o new.html"});
  Finish(command, request, path, &client::Client::Report);
}

}  // namespace

void AddPictureCommands(const Command& som) {
  DeclarePlot(som.Subcommand("plot", "Draw a map, as PNG, SVG or PDF"));
  DeclareReport(som.Subcommand("report", "Write a page on which to explore a map"));
}

}  // namespace som::cli

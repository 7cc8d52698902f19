#include "client/cli/describe.h"
#include "client/cli/output.h"
#include "client/cli/terminal.h"

namespace som::cli {
namespace {

using JobCall = absl::StatusOr<v1::Job> (client::Client::*)(int64_t) const;

const v1::JobId& AddJob(const Command& command) {
  auto& job = command.Keep<v1::JobId>();
  command.Field({"JOB", "", "The job's id"}, job, "id");
  return job;
}

void DeclareCall(const Command& command, JobCall call) {
  command.Run([&job = AddJob(command), call](const Session& session) {
    return Show(session, (session.client.*call)(job.id()), DescribeJob);
  });
}

void DeclareWatch(const Command& command) {
  command.Run([&job = AddJob(command)](const Session& session) {
    // A server that is not there to begin with is not waited for.
    SOM_RETURN_IF_ERROR(session.client.GetJob(job.id()).status());
    return FollowJob(session, job.id());
  });
}

}  // namespace

void AddJobCommands(const Command& som) {
  const Command job = som.Subcommand("job", "Follow and stop training");
  job.Subcommand("ls", "List the jobs, newest first").Run([](const Session& session) {
    return Show(session, session.client.ListJobs(), DescribeJobs);
  });
  DeclareCall(job.Subcommand("show", "Describe a job"), &client::Client::GetJob);
  DeclareWatch(
      job.Subcommand("watch", "Wait for a job and show its map; Ctrl-C leaves it running"));
  DeclareCall(job.Subcommand("cancel", "Stop a job, and keep its checkpoint"),
              &client::Client::CancelJob);
  DeclareCall(job.Subcommand("resume", "Go on with a cancelled or failed job"),
              &client::Client::ResumeJob);
  job.Examples({"som job watch $(som train big.npy --detach)"});
}

}  // namespace som::cli

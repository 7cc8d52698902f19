#include "client/calls.h"
#include "som/v1/backup_service.grpc.pb.h"

namespace som::client {

absl::Status Client::CreateBackup(Receiver<v1::FileChunk> receive) const {
  using Backups = v1::BackupService::Stub;
  return Download(Backups(channel()), &Backups::CreateBackup, google::protobuf::Empty(), receive);
}

}  // namespace som::client

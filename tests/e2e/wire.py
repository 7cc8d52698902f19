"""Calls any method of the API, with gRPC's Python library and no client of ours."""

import contextlib
import queue
import subprocess
import tempfile

import grpc
from google.protobuf import descriptor_pb2, descriptor_pool, message_factory
from programs import PATIENCE, ROOT

HEALTH = "/grpc.health.v1.Health/Check"
REFLECTION = "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo"
SERVING = b"\x08\x01"


def compile_protos():
    with tempfile.NamedTemporaryFile() as out:
        protos = sorted((ROOT / "proto/som/v1").glob("*.proto"))
        command = ["protoc", "-I", ROOT / "proto", "--include_imports", "-o", out.name, *protos]
        subprocess.run(command, check=True)
        return descriptor_pb2.FileDescriptorSet.FromString(out.read()).file


FILES = compile_protos()
POOL = descriptor_pool.DescriptorPool()
for file in FILES:
    POOL.Add(file)
FACTORY = message_factory.MessageFactory(POOL)
METHODS = {
    f"/{file.package}.{service.name}/{method.name}": method
    for file in FILES
    for service in file.service
    for method in service.method
}


def path_of(name):
    [path] = [path for path in METHODS if path.endswith("/" + name)]
    return path


def request_type(path):
    return FACTORY.GetPrototype(POOL.FindMessageTypeByName(METHODS[path].input_type[1:]))


def encode(name, /, **fields):
    return request_type(path_of(name))(**fields).SerializeToString()


def connect(address, options=()):
    return grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0), *options])


def call(channel, path, messages=(b"",), metadata=(), timeout=PATIENCE):
    """Returns the finished call, and its replies. On the wire, every method is a stream."""
    stream = channel.stream_stream(path)(iter(messages), timeout=timeout, metadata=metadata)
    replies = []
    with contextlib.suppress(grpc.RpcError):
        replies.extend(stream)
    return stream, replies


def code_of(*args, **options):
    return call(*args, **options)[0].code().name


class OpenStream:
    """A call whose messages are sent when the test says so."""

    def __init__(self, channel, name, *first):
        self.outbox = queue.Queue()
        self.send(*first)
        self.call = channel.stream_stream(path_of(name))(
            iter(self.outbox.get, None), timeout=PATIENCE
        )

    def send(self, *messages):
        for message in messages:
            self.outbox.put(message)

    def outcome(self):
        """Reads to the end, which only the server brings about unless None has been sent."""
        with contextlib.suppress(grpc.RpcError):
            list(self.call)
        self.send(None)
        return f"{self.call.code().name}: {self.call.details()}"

# The server and the `som` command, on conda-forge's libraries: Debian 12's gRPC has known
# denial-of-service faults, and it has no Arrow. See docs/deployment.md.

# Needs glibc 2.34 or newer, bash and coreutils.
ARG BASE=docker.io/library/debian:12-slim
# Gives /bin/micromamba and /etc/ssl/certs/ca-certificates.crt.
ARG MICROMAMBA=docker.io/mambaorg/micromamba:2

FROM ${MICROMAMBA} AS micromamba

FROM ${BASE} AS toolchain
COPY --from=micromamba /bin/micromamba /usr/local/bin/
COPY --from=micromamba /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY deploy/image/*.lock /locks/
# cuda: also build the GPU path.
ARG DEVICE=cpu
# The libraries have their prefix compiled in, so it is the same here as in the image.
ENV MAMBA_ROOT_PREFIX=/var/cache/mamba CONDA_PREFIX=/opt/somd
RUN --mount=type=cache,id=somd-mamba,target=/var/cache/mamba \
    micromamba create --yes --quiet --always-copy --prefix /opt/somd --override-channels \
      --channel conda-forge --file "/locks/${DEVICE}.lock"
ENV PATH=/opt/somd/bin:${PATH} CMAKE_PREFIX_PATH=/opt/somd CCACHE_DIR=/var/cache/ccache \
    CCACHE_COMPILERCHECK=content CXX=x86_64-conda-linux-gnu-g++ CUDAHOSTCXX=x86_64-conda-linux-gnu-g++

FROM toolchain AS build
WORKDIR /src
COPY . .
# Default: one for each processor.
ARG JOBS
# The environment's iconv.h hides the C library's, so its libiconv must be linked.
RUN --mount=type=cache,id=somd-ccache,target=/var/cache/ccache \
    --mount=type=cache,id=somd-mamba,target=/var/cache/mamba \
    cmake --preset release -Wno-author -DSOM_WERROR=OFF -DSOM_BUILD_TESTS=OFF \
      -DCMAKE_REQUIRE_FIND_PACKAGE_Parquet=ON -DIconv_IS_BUILT_IN=OFF && \
    cmake --build build -j "${JOBS:-$(nproc)}" --target som somd -- -k 0 && \
    cmake --install build --component programs --strip --prefix /opt/somd && \
    deploy/image/gather.sh /opt/somd /image

# Not part of the image: `--target test` runs the C++ tests against the same libraries.
FROM build AS test
ARG JOBS
RUN --mount=type=cache,id=somd-ccache,target=/var/cache/ccache \
    cmake --preset release -Wno-author -DSOM_WERROR=OFF -DSOM_BUILD_TESTS=ON && \
    cmake --build build -j "${JOBS:-$(nproc)}" --target core_test server_test client_test -- -k 0 && \
    ctest --preset release -j "${JOBS:-$(nproc)}" --exclude-regex '^(e2e|python|gpu_test)'

FROM ${BASE}
COPY --from=build /image /
RUN echo 'somd:x:10001:10001::/tmp:/usr/sbin/nologin' >> /etc/passwd && \
    echo 'somd:x:10001:' >> /etc/group && \
    install -d -o 10001 -g 10001 -m 700 /data /secrets
# Without TLS and tokens, somd refuses to listen on this address.
ENV PATH=/opt/somd/bin:${PATH} \
    SOMD_DATA_DIR=/data \
    SOMD_LISTEN=0.0.0.0:50051 \
    SOMD_HEALTH_LISTEN=127.0.0.1:50052
USER 10001:10001
VOLUME /data
EXPOSE 50051
HEALTHCHECK --interval=10s --timeout=5s --start-period=60s CMD ["somd", "--probe"]
CMD ["somd"]

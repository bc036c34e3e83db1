# The image of `make image`, for those who have a container engine and no Debian:
#
#   podman build -t segvmon .
#   docker build -t segvmon -f Containerfile .
ARG BUILDER=docker.io/library/debian:12

FROM ${BUILDER} AS build
WORKDIR /src
COPY scripts/install-deps scripts/
RUN scripts/install-deps
COPY . .
RUN make image-root

FROM scratch
COPY --from=build /src/build/image/root/ /
LABEL org.opencontainers.image.title=segvmon org.opencontainers.image.licenses=GPL-2.0-only
ENTRYPOINT ["/usr/bin/segvmon"]

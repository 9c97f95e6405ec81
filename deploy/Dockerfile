# From the top of the checkout: docker build --file deploy/Dockerfile --build-arg TORCH_INDEX_URL=... .
FROM python:3.11-slim-bookworm AS build
ARG TORCH_INDEX_URL
WORKDIR /src
COPY constraints.txt ./
COPY deploy/install.sh deploy/
RUN sh deploy/install.sh /opt/fixtrail --torch-only
COPY pyproject.toml README.md LICENSE ./
COPY bot bot
COPY index index
COPY signatures signatures
# torch's C++ headers and test programs serve only those who compile against it.
RUN sh deploy/install.sh /opt/fixtrail \
    && rm -rf /opt/fixtrail/lib/python3.11/site-packages/torch/include /opt/fixtrail/lib/python3.11/site-packages/torch/test

FROM python:3.11-slim-bookworm
RUN apt-get update \
    && apt-get install --yes --no-install-recommends git openssh-client ca-certificates \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --home-dir /data --no-create-home --shell /usr/sbin/nologin fixtrail \
    && install --directory --owner fixtrail --group fixtrail --mode 700 /data
COPY --from=build /opt/fixtrail /opt/fixtrail
ENV PATH=/opt/fixtrail/bin:$PATH \
    FIXTRAIL_HOME=/data \
    HF_HOME=/data/models \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --start-period=2m CMD ["python", "-c", "import http.client as h, sys; c = h.HTTPConnection('127.0.0.1', 8000, timeout=10); c.request('GET', '/healthz'); sys.exit(c.getresponse().status != 200)"]
ENTRYPOINT ["fixtrail"]
CMD ["serve", "--host", "0.0.0.0"]

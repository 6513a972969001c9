FROM python:3.11-slim-bookworm AS build
# PyTorch's CPU builds. Leave it empty for PyPI's CUDA build.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
ENV PATH=/opt/parcelsight/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY requirements.txt constraints.txt ./
RUN python -m venv /opt/parcelsight \
    && pip install --no-deps ${TORCH_INDEX:+--index-url $TORCH_INDEX} $(grep ^torch requirements.txt) \
    && pip install --constraint constraints.txt --requirement requirements.txt
COPY . .
RUN pip install --constraint constraints.txt ".[cluster,demo,s3]"

FROM python:3.11-slim-bookworm
# LightGBM and rasterio link to these.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends libexpat1 libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 10001 parcelsight \
    && install --directory --owner parcelsight --mode 700 /data /cache
COPY --from=build /opt/parcelsight /opt/parcelsight
ENV PATH=/opt/parcelsight/bin:$PATH
ENV PARCELSIGHT_HOME=/data XDG_CACHE_HOME=/cache PARCELSIGHT_LOG=stderr
USER 10001
WORKDIR /home/parcelsight
VOLUME ["/data", "/cache"]
EXPOSE 8000
# The first start after an upgrade migrates the database, which takes a county minutes.
HEALTHCHECK --interval=15s --timeout=10s --start-period=10m \
    CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1:8000'); c.request('GET', '/readyz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["parcelsight"]
CMD ["serve", "--host=0.0.0.0"]

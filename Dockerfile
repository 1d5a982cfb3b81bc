FROM node:26-slim AS node

FROM python:3.14-slim AS build
# Node.js builds the web UI, and stays out of the final image.
RUN apt-get update && apt-get install --yes --no-install-recommends libatomic1
COPY --from=node /usr/local/bin /usr/local/bin
COPY --from=node /usr/local/lib/node_modules /usr/local/lib/node_modules
# PyTorch's default build brings gigabytes of CUDA. This names an index that has its CPU builds.
ARG TORCH_INDEX
RUN python -m venv /opt/nearplane
RUN /opt/nearplane/bin/pip install --no-cache-dir torch ${TORCH_INDEX:+--index-url $TORCH_INDEX}
COPY . /source
RUN /opt/nearplane/bin/pip install --no-cache-dir "/source[heic]"

FROM python:3.14-slim
COPY --from=build /opt/nearplane /opt/nearplane
# A new named volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 --create-home nearplane && install -d -o nearplane -m 700 /data /models
USER 10001
ENV PATH=/opt/nearplane/bin:$PATH PYTHONUNBUFFERED=1 NEARPLANE_DATA=/data \
    HF_HOME=/models NUMBA_CACHE_DIR=/models/numba
EXPOSE 8000
CMD ["nearplane", "serve", "--host", "0.0.0.0"]

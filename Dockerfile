FROM python:3.12-slim AS build
# PyTorch's default build brings gigabytes of CUDA. This names an index that has its CPU builds.
ARG TORCH_INDEX
RUN python -m venv /opt/nearplane
RUN /opt/nearplane/bin/pip install --no-cache-dir "torch>=2.6,<3" ${TORCH_INDEX:+--index-url $TORCH_INDEX}
COPY . /source
RUN /opt/nearplane/bin/pip install --no-cache-dir "/source[heic]"

FROM python:3.12-slim
COPY --from=build /opt/nearplane /opt/nearplane
# A new named volume takes its owner from the folder that it covers.
RUN useradd --uid 10001 --create-home nearplane && install -d -o nearplane -m 700 /data /models
USER 10001
ENV PATH=/opt/nearplane/bin:$PATH PYTHONUNBUFFERED=1 NEARPLANE_DATA=/data \
    HF_HOME=/models NUMBA_CACHE_DIR=/models/numba
EXPOSE 8000
CMD ["nearplane", "serve", "--host", "0.0.0.0"]

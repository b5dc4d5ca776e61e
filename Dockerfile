# docker build -t graphlabel .
# docker build -t graphlabel:cuda --build-arg DEVICE=cuda .
ARG DEVICE=cpu

FROM python:3.11-slim-bookworm AS base
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1

FROM base AS environment
ENV PIP_NO_CACHE_DIR=1 PIP_CONSTRAINT=/source/constraints.txt
WORKDIR /source
RUN python -m venv /opt/venv
COPY constraints.txt .

# torch is most of the image, so it gets a layer that a change to the source does not rebuild.
FROM environment AS torch-cpu
RUN pip install --no-deps --index-url https://download.pytorch.org/whl/cpu torch

# PyPI's torch brings the CUDA libraries with it; the host supplies only the driver.
FROM environment AS torch-cuda
RUN pip install torch

FROM torch-${DEVICE} AS build
COPY . .
RUN pip install ".[s3]"

FROM base
RUN useradd --uid 10001 --create-home graphlabel && install -d -o graphlabel /data
COPY --from=build /opt/venv /opt/venv
USER 10001
WORKDIR /home/graphlabel
ENV GRAPHLABEL_DATA_DIR=/data NUMBA_CACHE_DIR=/home/graphlabel/numba-cache
RUN python -c "import graphlabel.core; graphlabel.core.warm_up()"
# The default text encoder goes into the hub's cache, so that a container needs no network.
RUN python -m graphlabel.core.text
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["graphlabel"]
CMD ["serve", "--host", "0.0.0.0", "--port", "8000"]

# docker build -t graphlabel .
# docker build -t graphlabel:cuda --build-arg DEVICE=cuda .
# Any Debian image whose `python` is 3.11 or newer.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS base
ENV PATH=/opt/venv/bin:$PATH PYTHONUNBUFFERED=1

FROM base AS build
ENV PIP_NO_CACHE_DIR=1 PIP_CONSTRAINT=/source/constraints.txt
WORKDIR /source
RUN python -m venv /opt/venv
COPY constraints.txt .

# torch is most of the image, so it gets a layer that a change to the source does not rebuild.
# PyPI's torch brings the CUDA libraries with it; the host supplies only the driver.
ARG DEVICE=cpu
ARG TORCH_SOURCE=--index-url=https://download.pytorch.org/whl/cpu
RUN case $DEVICE in \
      cpu) pip install --no-deps $TORCH_SOURCE torch ;; \
      cuda) pip install torch ;; \
      *) echo "DEVICE must be cpu or cuda." && exit 1 ;; \
    esac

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

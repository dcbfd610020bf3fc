# Build from the repository's root: docker build -f docker/Dockerfile .
FROM python:3.11-slim AS build
# For an NVIDIA GPU, pass --build-arg TORCH_INDEX=https://pypi.org/simple.
ARG TORCH_INDEX=https://download.pytorch.org/whl/cpu
RUN python -m venv /opt/lachesis
ENV PATH=/opt/lachesis/bin:$PATH PIP_NO_CACHE_DIR=1
WORKDIR /source
COPY requirements*.txt ./
# Alone, as that index lacks the pinned versions of what PyTorch needs.
RUN pip install --no-deps --index-url "$TORCH_INDEX" "$(grep '^torch==' requirements.txt)"
RUN pip install --requirement requirements.txt
COPY . .
RUN pip install --constraint requirements.txt --constraint requirements-dev.txt '.[s3]'

FROM python:3.11-slim
RUN useradd --system --uid 10001 --user-group --create-home lachesis \
    && install -d -o lachesis -g lachesis -m 700 /data
COPY --from=build /opt/lachesis /opt/lachesis
ENV PATH=/opt/lachesis/bin:$PATH LACHESIS_HOME=/data NUMBA_CACHE_DIR=/home/lachesis/numba \
    PYTHONUNBUFFERED=1
USER 10001:10001
WORKDIR /data
RUN python -m lachesis.warm_up
VOLUME /data
EXPOSE 8000
CMD ["lachesis", "serve", "web", "--host", "0.0.0.0"]

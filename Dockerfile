# OpenClaw with keep installed. Run `keep setup` once in the container: see docs/openclaw.md.
ARG OPENCLAW_IMAGE=openclaw/openclaw:2026.9.6
FROM ${OPENCLAW_IMAGE}

USER root
RUN apt-get update \
    && apt-get install -y --no-install-recommends python3 python3-venv \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=type=bind,target=/src \
    python3 -m venv /opt/keep \
    && /opt/keep/bin/pip install --no-cache-dir /src \
    && ln -s /opt/keep/bin/keep /usr/local/bin/keep \
    && install -d -o node /opt/keep/models

USER node
# The store lies in the host's state folder, which is the volume that outlives the container.
ENV KEEP_STORE_PATH=/home/node/.openclaw/keep HF_HOME=/opt/keep/models
# Fetches the embedding model, so that the first turn needs no download.
RUN KEEP_LOCAL_ONLY=1 KEEP_NO_DAEMON=1 keep doctor --fix --store /tmp/store && rm -r /tmp/store

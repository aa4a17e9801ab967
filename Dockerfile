# The full image has git and compilers, which a plugin may need in order to install.
FROM python:3.11 AS build
# Extra plugin packages, as pip takes them, with spaces between.
ARG PLUGINS=""
WORKDIR /source
COPY . .
RUN python -m venv /opt/gatelearn && /opt/gatelearn/bin/pip install --no-cache-dir -c constraints.txt . $PLUGINS

FROM python:3.11-slim
RUN useradd --create-home --uid 10001 gatelearn
COPY --from=build /opt/gatelearn /opt/gatelearn
# The cache stays writable: kernels are kept for each kind of CPU, and another compiles its own.
ENV PATH=/opt/gatelearn/bin:$PATH GATELEARN_CACHE_DIR=/home/gatelearn/kernels
USER 10001
WORKDIR /home/gatelearn
RUN gatelearn plugins --compile
EXPOSE 8000
CMD ["gatelearn", "serve", "--host", "0.0.0.0"]

# Runs `espressogym serve`. This image has not been built by the project: see docs/serving.md.
FROM python:3.12-slim

COPY . /source
RUN pip install --no-cache-dir "/source[openenv]"

# The JDK and the embedded device are fetched into the cache at the first start.
RUN useradd --create-home gym && install --directory --owner gym /cache
USER gym
ENV ESPRESSOGYM_CACHE_DIR=/cache
VOLUME /cache

EXPOSE 8000
HEALTHCHECK --start-period=10m \
  CMD ["python", "-c", "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/health')"]

# It refuses to start without ESPRESSOGYM_TOKEN.
ENTRYPOINT ["espressogym", "serve", "--host", "0.0.0.0", "--port", "8000"]
CMD ["tool-calls"]

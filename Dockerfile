FROM python:3.11-slim AS build
WORKDIR /source
RUN python -m venv /opt/rulefront
ENV PATH=/opt/rulefront/bin:$PATH
COPY requirements.txt .
RUN grep -v '^-e' requirements.txt > pins.txt && pip install --no-cache-dir -r pins.txt
COPY . .
RUN pip install --no-cache-dir --no-deps .

FROM python:3.11-slim
COPY --from=build /opt/rulefront /opt/rulefront
# It must listen on every interface, but answers only to local names until RULEFRONT_SHARED_SERVER is 1.
ENV PATH=/opt/rulefront/bin:$PATH \
    RULEFRONT_HOME=/data \
    RULEFRONT_SHARED_SERVER=0 \
    NUMBA_CACHE_DIR=/home/rulefront/kernels
RUN useradd --create-home --uid 1000 rulefront && install -d -m 700 -o rulefront /data
USER rulefront
WORKDIR /home/rulefront
# On another kind of processor than the builder's, the kernels compile again on first use.
RUN rulefront compile
VOLUME /data
EXPOSE 8501
HEALTHCHECK --interval=30s --timeout=5s --start-period=20s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8501/_stcore/health')"]
CMD ["rulefront", "app", "--address", "0.0.0.0", "--port", "8501", "--no-browser"]

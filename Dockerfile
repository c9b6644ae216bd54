FROM python:3.12-slim

COPY . /src
RUN pip install --no-cache-dir --constraint /src/requirements.lock "/src[cluster]" \
    && useradd --create-home simweb \
    && install --directory --owner simweb --mode 700 /data

USER simweb
ENV SIMWEB_DATA_DIR=/data HF_HOME=/data/derived/models
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["simweb"]
CMD ["serve", "--listen", "0.0.0.0"]

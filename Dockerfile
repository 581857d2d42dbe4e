FROM python:3.11-slim AS build
RUN pip install --no-cache-dir 'uv>=0.14,<0.15'
WORKDIR /source
COPY . .
RUN UV_PROJECT_ENVIRONMENT=/opt/switchboard uv sync --frozen --no-dev --extra s3 --no-editable --compile-bytecode

FROM python:3.11-slim
RUN useradd --system --create-home switchboard
COPY --from=build /opt/switchboard /opt/switchboard
ENV PATH=/opt/switchboard/bin:$PATH
USER switchboard
EXPOSE 8000
ENTRYPOINT ["switchboard"]
CMD ["serve", "--host", "0.0.0.0"]

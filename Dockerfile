FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml README.md ./
COPY deploy/constraints.txt deploy/
COPY examples/bot.py examples/bot.js examples/Bot.java examples/connect.py examples/
COPY service service
COPY workers workers
RUN python -m venv /opt/farkle \
    && /opt/farkle/bin/pip install --no-cache-dir --constraint deploy/constraints.txt .

FROM python:3.11-slim
COPY --from=build /opt/farkle /opt/farkle
RUN useradd --uid 10001 --create-home farkle
USER 10001
WORKDIR /home/farkle
ENV PATH=/opt/farkle/bin:$PATH NUMBA_CACHE_DIR=/home/farkle/compiled
# Compile the solver now, so that containers start quickly.
RUN python -c "from farkle_arena.solver.coach import warm_up; warm_up()"
# Derive the 193 MB of offers that make five-dice exact, so that no container has to.
RUN python -c "from farkle_arena.solver.exact.offers import build; assert build()"
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=5s --start-period=30s \
    CMD ["python", "-c", "import os, urllib.request as web; web.urlopen(f'http://127.0.0.1:{os.getenv(\"PORT\") or 8000}/healthz', timeout=4)"]
ENTRYPOINT ["farkle"]
CMD ["up", "--host", "0.0.0.0", "--no-data-dir"]

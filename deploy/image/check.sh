# Runs inside the image: starts the server with TLS and a token, and uses it.
set -euo pipefail
cd "$(mktemp -d)"
iris=/opt/somd/share/doc/somd/docs/examples/iris.csv

fail() { echo "The image failed its check: $1" >&2 && exit 1; }

((EUID != 0)) || fail "it runs as root"
if timeout 10 somd 2>refusal || ! grep -q -- --insecure refusal; then
  fail "the server does not refuse to start without TLS and tokens"
fi

somd-secrets /tmp/secrets
export SOMD_LISTEN=unix:$PWD/api SOMD_HEALTH_LISTEN=unix:$PWD/health SOMD_LOG_LEVEL=error
! somd --probe 2>/dev/null || fail "the health check passes without a server"
somd --tls-cert /tmp/secrets/tls.crt --tls-key /tmp/secrets/tls.key \
  --token-file /tmp/secrets/tokens </dev/null &
trap 'kill $! && wait $!' EXIT
timeout 30 bash -c 'until somd --probe 2>/dev/null; do sleep 0.1; done' || fail "it is not healthy"

export SOM_SERVER=$SOMD_LISTEN SOM_TLS_CA=/tmp/secrets/tls.crt SOM_TLS_NAME=localhost
! som status &>/dev/null || fail "the server answers without a token"
export SOM_TOKEN_FILE=/tmp/secrets/tokens
som train "$iris"
som plot iris -o iris.png

som dataset add rows "$iris" >/dev/null
som dataset export rows -o rows.parquet
[[ $(head -c 4 rows.parquet) == PAR1 ]] || fail "it writes no Parquet"
som project iris "$iris" -o from-csv.csv
som project iris rows.parquet -o from-parquet.csv
cmp from-csv.csv from-parquet.csv || fail "Parquet and CSV give different projections"
som project iris "$iris" -o units.parquet
som dataset add units units.parquet | grep -w 150 >/dev/null || fail "a projection lost its rows"
echo "The image passed its check."

#!/usr/bin/env bash
# Installs the test runners that `npm run test:toolchains` needs. Needs Debian or Ubuntu, micromamba, npm and rustup.
set -euo pipefail
cd "$(dirname "$0")/../.."

from_apt() {
  local root packages=(
    sudo cmake g++ python3-pytest python3-pytest-xdist python3-venv ruby-rspec ruby-minitest ruby-bundler rake phpunit composer
    default-jdk-headless maven junit4 junit5 libsurefire-java libmaven-compiler-plugin-java libmaven-resources-plugin-java
  )
  dpkg -s "${packages[@]}" > /dev/null 2>&1 && return
  root=$([ "$(id -u)" = 0 ] || echo sudo)
  $root apt-get update -qq
  $root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends -o DPkg::Lock::Timeout=600 "${packages[@]}"
}

from_conda() {
  [ -x .toolchains/conda/bin/uv ] ||
    micromamba create -q -y -p "$PWD/.toolchains/conda" -c conda-forge go-nocgo=1.26 bun=1.3 deno=2.8 dotnet-sdk=10 gradle=9 tox=4 uv=0.12
}

from_npm() {
  npm install --prefix ".toolchains/$1" --no-audit --no-fund --ignore-scripts --save-exact --loglevel=error "${@:2}"
}

from_apt & apt=$!
from_conda & conda=$!
from_npm new mocha@12.0.3 jest@30.5.2 tape@5.12.0 tap@21.8.0 nyc@18.0.0 ava@6.4.1
from_npm old mocha@6.2.3 nyc@14.1.1 jest@22.4.4 vitest@1.6.1
wait $apt
wait $conda

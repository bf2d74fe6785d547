#!/bin/sh
# Makes bubblewrap work on a CI runner that allows it. It never fails the job, since Landlock alone may be enough.
set -u
[ "$(uname -s)" = Linux ] || exit 0

works() { bwrap --unshare-all --ro-bind / / --proc /proc true 2>/dev/null; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo -n --preserve-env=http_proxy,https_proxy,no_proxy "$@"; fi; }

if ! command -v bwrap >/dev/null; then
  as_root apt-get update -qq
  as_root apt-get install -y -qq --no-install-recommends bubblewrap >/dev/null
fi
works && exit 0

# Ubuntu 24.04 restricts user namespaces. Lifting that is for the whole machine, so only on one that is thrown away.
if [ "${RUNNER_ENVIRONMENT:-}" = github-hosted ]; then
  as_root sysctl -qw kernel.apparmor_restrict_unprivileged_userns=0
  works && exit 0
fi
echo "${GITHUB_ACTIONS:+::warning::}bubblewrap does not work on this runner, so yuj will try Landlock alone." \
  "Commands then have no localhost, and sandbox.allowed_domains is refused."

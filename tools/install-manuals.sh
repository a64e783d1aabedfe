#!/bin/sh
# Meson's install step for the man pages and completions, which the program itself prints.
set -eu
outfit=$1
man=$MESON_INSTALL_DESTDIR_PREFIX/$2/man1
data=$MESON_INSTALL_DESTDIR_PREFIX/$3
umask 022

mkdir -p "$man" "$data/bash-completion/completions" "$data/zsh/site-functions" \
    "$data/fish/vendor_completions.d"
"$outfit" help --man >"$man/outfit.1"
for command in $("$outfit" completions --for -- "" | cut -f 1); do
    "$outfit" help "$command" --man >"$man/outfit-$command.1"
done
"$outfit" completions bash >"$data/bash-completion/completions/outfit"
"$outfit" completions zsh >"$data/zsh/site-functions/_outfit"
"$outfit" completions fish >"$data/fish/vendor_completions.d/outfit.fish"

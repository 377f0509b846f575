#!/bin/sh
[ ! -e slow ] || sleep 0.3
if grep -q Careful; then echo '{"answer": "yes"}'; else echo '{"answer": "no"}'; fi

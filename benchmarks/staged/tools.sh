# As functions.c, with the system's stripped tools. It prints times since 1970.
stage() { start=$(date +%s.%N); eval "$2" >/dev/null; echo "$1,$start,$(date +%s.%N)"; }
stage factor 'seq 3000000 | factor'
stage gzip 'seq 1500000 | gzip'
stage waiting 'sleep 0.4'
stage sha512sum 'head -c 300M /dev/zero | sha512sum'
stage gzip 'seq 1000000 | gzip'

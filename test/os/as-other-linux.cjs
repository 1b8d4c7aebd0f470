// Makes Node read what it would with musl, as on Alpine, and with Ubuntu 24.04's AppArmor.
const fs = require('node:fs');

const FILES = {
  '/proc/self/maps': '7f00-7f10 r-xp 00000000 00:2a 71 /lib/ld-musl-x86_64.so.1\n',
  '/proc/sys/kernel/apparmor_restrict_unprivileged_userns': '1\n',
};
const read = fs.readFileSync;
fs.readFileSync = (file, ...rest) => FILES[file] ?? read(file, ...rest);

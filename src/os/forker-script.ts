/*
 * Node takes several times as long to fork as a short program takes to run, so on Linux a resident Perl does it.
 * A shell would not do: it cannot make a session, nor tell a signal from exit 128+n.
 *
 * Both ways, a frame is a letter, a 32-bit length and a body. One program runs at a time.
 *   To it:   R run: its input, with a length of its own, then fields that end in NUL.
 *            About the program that runs: I input, C close the input, X let go of it.
 *   From it: Y ready, P pid and inode of stdin, E errno of a failed start, 1 and 2 output (empty at its end),
 *            W input written ("0" if it could not be), S wait status, F finished.
 * A group that outlives its program is stopped until X comes, so that its members can be named.
 * When its own input ends, it kills the program's group.
 * Each page that it or its child touches slows the fork, so it loads no module, and makes system calls itself.
 * Perl's own exec is left only a script with no "#!" line. No signal may be ignored, as Perl does SIGFPE: programs inherit that.
 */
export const FORKER_SCRIPT = String.raw`
my ($SETSID, $PIDFD_OPEN, $CLOSE, $DUP3, $CLOCK, $CLONE, $EXECVE) = map { $_ + 0 } @ARGV;
my ($in, $out, $pid) = ('', '', 0);
@SIG{qw(PIPE FPE)} = (sub {}, 'DEFAULT');
sub now { syscall $CLOCK, 1, my $time = "\0" x 16; my ($s, $ns) = unpack 'q q', $time; $s + $ns / 1e9 }
sub leave {
  if ($pid) { kill 9, -$pid; waitpid $pid, 0 }
  exit;
}
sub put { $out .= pack 'a N/a', @_ }
sub flush { substr $out, 0, syswrite(STDOUT, $out) || leave, '' while length $out }
sub more { sysread STDIN, $in, 65536, length $in or leave }
sub take {
  return if length $in < 5 or length $in < 5 + unpack 'x N', $in;
  my @frame = unpack 'a N/a', $in;
  substr $in, 0, 5 + length $frame[1], '';
  @frame;
}
sub wait_for {
  flush;
  for (;;) { my ($kind, $body) = take; return $body if $kind eq $_[0]; more if !$kind }
}
sub run {
  my ($input, $patience, $whole, $umask, $cwd, $file, $count, @env) = unpack 'N/a (Z*)*', $_[0];
  my @argv = splice @env, 0, $count;
  my (@theirs, @ours, $failure, $report);
  pipe($theirs[0], $ours[0]) and pipe($ours[1], $theirs[1]) and pipe($ours[2], $theirs[2])
    and pipe($failure, $report) or return put 'E', $! + 0;
  my ($stdin, $stdout, $stderr, $inode) = ((map { fileno $_ } @theirs), (stat $ours[0])[1]);
  undef $ours[0] if $whole and !length $input;
  fcntl $ours[0], 4, 2048 if $ours[0];
  umask $umask;
  chdir $cwd or return put 'E', $! + 0;
  my ($argv, $envp) = (pack('p*', @argv, undef), pack('p*', @env, undef));
  ($pid = syscall $CLONE, 17, 0, 0, 0, 0) >= 0 or return put 'E', $! + 0;
  if (!$pid) {
    syscall $SETSID;
    if (syscall($DUP3, $stdin, 0, 0) + syscall($DUP3, $stdout, 1, 0) + syscall($DUP3, $stderr, 2, 0) == 3) {
      syscall $EXECVE, $file, $argv, $envp;
      %ENV = map { split /=/, $_, 2 } @env;
      exec { $file } @argv;
    }
    syswrite $report, $! + 0;
    kill 9, $$;
  }
  chdir '/';
  close $_ for @theirs, $report;
  if (sysread $failure, my $errno, 9) { waitpid $pid, 0; return put 'E', $errno }
  put 'P', "$pid $inode";
  my $exit = syscall $PIDFD_OPEN, $pid, 0;
  leave if $exit < 0;
  my ($due, $wanted) = (now() + $patience, 1);
  while ($exit >= 0 or $ours[1] or $ours[2]) {
    my ($now, $read, $write) = (now, "\1", '');
    flush if $now >= $due or length $out > 65536;
    vec($read, $_, 1) = 1 for grep { $_ >= 0 } $exit, map { $_ ? fileno $_ : -1 } @ours[1, 2];
    vec($write, fileno $ours[0], 1) = 1 if length $input;
    next if 0 > select $read, $write, undef, length $out ? $due - $now : undef;
    $due = now() + $patience if !length $out;
    for my $stream (grep { $ours[$_] and vec $read, fileno $ours[$_], 1 } 1, 2) {
      sysread $ours[$stream], my $bytes, 1 << 20 or undef $ours[$stream];
      put $stream, $bytes;
    }
    if (length $input and vec $write, fileno $ours[0], 1) {
      my $written = syswrite $ours[0], $input;
      substr $input, 0, $written // ($! == 11 ? 0 : length $input), '';
      if (length $input) {} elsif ($whole) { undef $ours[0] } else { put 'W', $written ? 1 : 0; $due = 0 }
    }
    if ($exit >= 0 and vec $read, $exit, 1) {
      waitpid $pid, 0;
      put 'S', $?;
      syscall $CLOSE, $exit;
      $exit = -1;
    }
    more if vec $read, 0, 1;
    while (my ($kind, $body) = take) {
      if ($kind eq 'I') { $input = $body } elsif ($kind eq 'C') { undef $ours[0] } else { ($input, $wanted, @ours) = ('', 0) }
    }
  }
  wait_for 'X' if $wanted and kill 'STOP', -$pid;
  kill 9, -$pid;
}
my $probe = syscall $PIDFD_OPEN, $$ + 0, 0;
exit if $probe < 0;
syscall $CLOSE, $probe;
put 'Y', '';
for (;;) {
  run wait_for 'R';
  $pid = 0;
  put 'F', '';
}`;

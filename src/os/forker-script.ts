/*
 * Node takes several times as long to fork as a short program takes to run, so on Linux a resident Perl does it.
 * A shell would not do: it cannot make a session, nor tell a signal from exit 128+n.
 *
 * Both ways, a frame is a letter, a 32-bit length and a body. Programs run one at a time, in the order asked.
 *   To it:   R run: its input, with a length of its own, then fields that end in NUL.
 *            About the program that runs: I input, C close the input, X let go of it.
 *   From it: Y ready, P pid and inode of stdin, E errno of a failed start, 1 and 2 output (empty at its end),
 *            W input written ("0" if it could not be), T out of time, S wait status,
 *            L its group is left and has been stopped until X comes, N no process at all is younger than it,
 *            F finished, and in how many seconds.
 * A run with a time limit needs nobody: its input is closed once written, and its pipes are let go soon after its exit.
 * Nor does it wait for its frames to be read, short of an overflow: a busy reader must neither cause a timeout nor hide one.
 * When its own input ends, it kills the program's group, and removes the folder that it was given, if any.
 * Each page that it or its child touches slows the fork, so it loads no module, and makes system calls itself.
 * Perl's own exec is left only a script with no "#!" line. No signal may be ignored, as Perl does SIGFPE: programs inherit that.
 */
export const FORKER_SCRIPT = String.raw`
my $folder = pop @ARGV;
my ($DRAIN, $OVERFLOW, $SETSID, $PIDFD_OPEN, $CLOSE, $DUP3, $CLOCK, $CLONE, $EXECVE) = map { $_ + 0 } @ARGV;
my ($in, $out, $pid, $due, $NEVER, @queue) = ('', '', 0, 0, 1e18);
@SIG{qw(PIPE FPE)} = (sub {}, 'DEFAULT');
sub now { syscall $CLOCK, 1, my $time = "\0" x 16; my ($s, $ns) = unpack 'q q', $time; $s + $ns / 1e9 }
sub leave {
  if ($pid) { kill 9, -$pid; waitpid $pid, 0 }
  exec '/bin/rm', '-rf', '--', $folder if -d $folder;
  exit;
}
open my $load, '<', '/proc/loadavg';
sub none_younger {
  sysseek $load, 0, 0;
  sysread $load, my $text, 99;
  my $last = substr $text, rindex $text, ' ';
  $last >= $pid and $last < $pid + 64 and !kill 0, $pid + 1 .. $last;
}
sub put { $out .= pack 'a N/a', @_ }
sub flush { substr $out, 0, syswrite(STDOUT, $out) || leave, '' while length $out }
sub more { sysread STDIN, $in, 65536, length $in or leave }
sub take {
  while (length $in >= 5 and length $in >= 5 + unpack 'x N', $in) {
    my @frame = unpack 'a N/a', $in;
    substr $in, 0, 5 + length $frame[1], '';
    return @frame if $frame[0] ne 'R';
    push @queue, $frame[1];
  }
  ();
}
sub run {
  my ($started, $input, $patience, $limit, $umask, $cwd, $file, $count, @env) = ($_[0], unpack 'N/a (Z*)*', $_[1]);
  my @argv = splice @env, 0, $count;
  my (@theirs, @ours, $failure, $report);
  pipe($theirs[0], $ours[0]) and pipe($ours[1], $theirs[1]) and pipe($ours[2], $theirs[2])
    and pipe($failure, $report) or return put 'E', $! + 0;
  my ($stdin, $stdout, $stderr, $inode) = ((map { fileno $_ } @theirs), (stat $ours[0])[1]);
  undef $ours[0] if $limit and !length $input;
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
  $due = $started + $patience if !length $out;
  put 'P', "$pid $inode";
  my $exit = syscall $PIDFD_OPEN, $pid, 0;
  leave if $exit < 0;
  my ($deadline, $printed, $wanted) = ($limit ? $started + $limit : $NEVER, 0, 1);
  while ($exit >= 0 or $ours[1] or $ours[2]) {
    my ($now, $read, $write) = (now, "\1", '');
    my $sends = (length $out and $now >= $due or length $out > 65536);
    if ($sends and (!$limit or $printed > $OVERFLOW)) { flush; next }
    vec($write, 1, 1) = 1 if $sends;
    vec($read, $_, 1) = 1 for grep { $_ >= 0 } $exit, map { $_ ? fileno $_ : -1 } @ours[1, 2];
    vec($write, fileno $ours[0], 1) = 1 if length $input;
    my $until = length $out && !$sends && $due < $deadline ? $due : $deadline;
    next if 0 > select $read, $write, undef, $until >= $NEVER ? undef : $until > $now ? $until - $now : 0;
    substr $out, 0, send(STDOUT, $out, 64) // ($! == 11 ? 0 : leave), '' if vec $write, 1, 1;
    $due = now() + $patience if !length $out;
    for my $stream (grep { $ours[$_] and vec $read, fileno $ours[$_], 1 } 1, 2) {
      sysread $ours[$stream], my $bytes, 1 << 20 or undef $ours[$stream];
      put $stream, $bytes;
      $printed += length $bytes;
    }
    if (length $input and vec $write, fileno $ours[0], 1) {
      my $written = syswrite $ours[0], $input;
      substr $input, 0, $written // ($! == 11 ? 0 : length $input), '';
      if (length $input) {} elsif ($limit) { undef $ours[0] } else { put 'W', $written ? 1 : 0; $due = 0 }
    }
    if ($exit >= 0 and vec $read, $exit, 1) {
      waitpid $pid, 0;
      put 'S', $?;
      syscall $CLOSE, $exit;
      ($exit, $deadline) = (-1, $limit ? now() + $DRAIN : $NEVER);
    } elsif ($now >= $deadline) {
      last if $exit < 0;
      put 'T', '';
      ($due, $deadline) = (0, $NEVER);
    }
    more if vec $read, 0, 1;
    while (my ($kind, $body) = take) {
      next if $limit;
      if ($kind eq 'I') { $input = $body } elsif ($kind eq 'C') { undef $ours[0] } else { ($input, $wanted, @ours) = ('', 0) }
    }
  }
  if ($wanted and kill 'STOP', -$pid) {
    put 'L', '';
    flush;
    for (;;) { my ($kind) = take; last if $kind eq 'X'; more if !$kind }
  } elsif ($limit and none_younger) { put 'N', '' }
  kill 9, -$pid;
}
my $probe = syscall $PIDFD_OPEN, $$ + 0, 0;
exit if $probe < 0;
syscall $CLOSE, $probe;
put 'Y', '';
for (;;) {
  until (@queue) { next if () = take; last if @queue; flush; more }
  flush if length $out > 65536;
  my $started = now;
  run $started, shift @queue;
  $pid = 0;
  put 'F', now() - $started;
}`;

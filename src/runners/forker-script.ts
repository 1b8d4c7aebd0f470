/*
 * Node takes several times as long to fork as a short program takes to run, so on Linux a resident Perl does it.
 * A shell would not do: it cannot make a session, nor tell a signal from exit 128+n.
 *
 * Both ways, a frame is a letter, a 32-bit length and a body.
 *   To it:   R run (fields that end in NUL), I input, C close the input, X let go of the program's pipes.
 *   From it: Y ready, P pid and inode of stdin, E errno of a failed start, 1 and 2 output (empty at its end),
 *            W input written ("0" if it could not be), S wait status, F finished.
 * When its own input ends, it kills the program's group, and removes the folder that it was given, if any.
 * It loads no module, which would slow every fork.
 */
export const FORKER_SCRIPT = String.raw`
my $folder = pop @ARGV;
my ($SETSID, $PIDFD_OPEN, $CLOSE) = map { $_ + 0 } @ARGV;
my ($in, $out, $pid) = ('', '', 0);
$SIG{PIPE} = 'IGNORE';
sub leave { kill 9, -$pid if $pid; exec '/bin/rm', '-rf', '--', $folder if -d $folder; exit }
sub put { $out .= pack 'a N/a', @_ }
sub flush { substr $out, 0, syswrite(STDOUT, $out) || leave, '' while length $out }
sub more { sysread STDIN, $in, 65536, length $in or leave }
sub take {
  return if length $in < 5 or length $in < 5 + unpack 'x N', $in;
  my @frame = unpack 'a N/a', $in;
  substr $in, 0, 5 + length $frame[1], '';
  @frame;
}
sub run {
  my ($patience, $umask, $cwd, $file, $count, @rest) = unpack '(Z*)*', shift;
  my @argv = splice @rest, 0, $count;
  my (@theirs, @ours, $failure, $report);
  pipe($theirs[0], $ours[0]) and pipe($ours[1], $theirs[1]) and pipe($ours[2], $theirs[2])
    and pipe($failure, $report) and defined($pid = fork) or return put 'E', $! + 0;
  if (!$pid) {
    syscall $SETSID;
    $SIG{PIPE} = 'DEFAULT';
    umask $umask;
    %ENV = @rest;
    open STDIN, '<&', $theirs[0] and open STDOUT, '>&', $theirs[1] and open STDERR, '>&', $theirs[2]
      and chdir $cwd and exec { $file } @argv;
    syswrite $report, $! + 0;
    kill 9, $$;
  }
  close $_ for @theirs, $report;
  if (sysread $failure, my $errno, 9) { waitpid $pid, 0; return put 'E', $errno }
  put 'P', $pid . ' ' . (stat $ours[0])[1];
  my $exit = syscall $PIDFD_OPEN, $pid, 0;
  leave if $exit < 0;
  fcntl $ours[0], 4, 2048;
  my ($input, $due) = ('', $patience);
  while ($exit >= 0 or $ours[1] or $ours[2]) {
    my ($read, $write) = ("\1", '');
    vec($read, $_, 1) = 1 for grep { $_ >= 0 } $exit, map { $_ ? fileno $_ : -1 } @ours[1, 2];
    vec($write, fileno $ours[0], 1) = 1 if length $input;
    if ($due <= 0 or length $out > 65536) { flush; $due = $patience }
    my ($ready, $left) = select $read, $write, undef, length $out ? $due : undef;
    $due = $left if length $out;
    next if $ready <= 0;
    for my $stream (grep { $ours[$_] and vec $read, fileno $ours[$_], 1 } 1, 2) {
      sysread $ours[$stream], my $bytes, 65536 or undef $ours[$stream];
      put $stream, $bytes;
    }
    if ($exit >= 0 and vec $read, $exit, 1) { waitpid $pid, 0; put 'S', $?; syscall $CLOSE, $exit; $exit = -1 }
    if (length $input and vec $write, fileno $ours[0], 1) {
      my $written = syswrite $ours[0], $input;
      substr $input, 0, $written // ($! == 11 ? 0 : length $input), '';
      if (!length $input) { put 'W', $written ? 1 : 0; $due = 0 }
    }
    more if vec $read, 0, 1;
    while (my ($kind, $body) = take) {
      if ($kind eq 'I') { $input = $body } elsif ($kind eq 'C') { undef $ours[0] } else { @ours = (); $input = '' }
    }
  }
  kill 9, -$pid;
}
my $probe = syscall $PIDFD_OPEN, $$ + 0, 0;
exit if $probe < 0;
syscall $CLOSE, $probe;
put 'Y', '';
for (;;) {
  my ($kind, $body) = take;
  if (!$kind) { flush; more } elsif ($kind eq 'R') { run $body; $pid = 0; put 'F', '' }
}`;

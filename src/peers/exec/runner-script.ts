import { FRAMES_IN_PERL } from './frames';

/*
 * In a recording, the runner is the parent of the real program. Retake starts it, so that it is outside an isolated
 * network. It keeps both ends of the program's stdin, and so sees how much the program has read, which Node cannot.
 *
 *   To it:   R run (fields that end in NUL), I offer input, C end the input, K send a signal, B close stream 1 or 2.
 *   From it: T so much of the offer was read, 1 and 2 output, S wait status.
 *
 * When its own input ends, it kills its group. A server that the program leaves may hold the streams open for ever,
 * so they are read only a little longer than the program lives.
 */
export const RUNNER_SCRIPT = String.raw`
use Fcntl;
my ($from, $to) = (\*STDIN, \*STDOUT);
sub leave { kill 9, 0 }
${FRAMES_IN_PERL}
my @frames;
@frames = frames until @frames;
my ($file, $folder, $umask, $terminal, $count, @rest) = shift(@frames)->[1] =~ /([^\0]*)\0/g;
my @args = splice @rest, 0, $count;
pipe my $stdin, my $feed;
pipe my $stdout, my $own_stdout;
pipe my $stderr, my $own_stderr;
$SIG{$_} = sub {} for qw(CHLD PIPE);
my $pid = fork // exit 1;
unless ($pid) {
  sysopen $stdin, $terminal, O_RDWR | O_NOCTTY if length $terminal;
  open STDIN, '<&', $stdin;
  open STDOUT, '>&', $own_stdout;
  open STDERR, '>&', $own_stderr;
  umask $umask;
  %ENV = map { split /=/, $_, 2 } @rest;
  chdir $folder and exec { $file } @args;
  print STDERR "$args[0]: $!\n";
  exit 126;
}
close $_ for $own_stdout, $own_stderr;
fcntl $feed, F_SETFL, O_NONBLOCK;
my %streams = (1 => $stdout, 2 => $stderr);
my ($offered, $pause, $status, $rounds_left);
while (1) {
  for (splice @frames) {
    my ($kind, $body) = @$_;
    if ($kind eq 'I') { $offered = syswrite $feed, $body; $pause = 0.0002 }
    elsif ($kind eq 'C') { close $feed }
    elsif ($kind eq 'K') { kill $body, $pid unless $rounds_left }
    elsif ($streams{$body}) { close delete $streams{$body} }
  }
  if (!$rounds_left and waitpid $pid, 1) { ($status, $rounds_left) = ($?, 20) }
  last if $rounds_left and !%streams;
  $pause *= 1.5 if $pause < 0.02;
  my @ready = readable $rounds_left ? 0.1 : $offered ? $pause : %streams ? 0.05 : 0.001, $from, values %streams;
  if ($offered and !readable 0, $stdin) { put 'T', $offered; $offered = 0 }
  for my $stream (grep { my $handle = $streams{$_}; grep { $_ == $handle } @ready } sort keys %streams) {
    if (sysread $streams{$stream}, my $bytes, 65536) { put $stream, $bytes } else { delete $streams{$stream} }
  }
  @frames = frames if grep { $_ == $from } @ready;
  last if $rounds_left and (!@ready or !--$rounds_left);
}
if ($offered) { close $feed; put 'T', $offered - sysread $stdin, my $left, 65536 }
put 'S', $status;
`;

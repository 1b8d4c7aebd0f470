import { inQuotes } from '../../base/shell-words';
import { TEE_CALL } from '../../os/perl';
import { FRAMES_IN_PERL } from './frames';

/*
 * The relay is the process that the program starts in place of the real one. It is in Perl, since Node takes longer
 * to start than a call may, and it loads no module, since Socket alone would triple its time. It decides nothing, and
 * is the same in a recording and a replay.
 *
 *   From it: H hello (fields that end in NUL), D what stdin holds (empty at its end), K a signal that it got,
 *            B nobody reads stream 1 or 2 any more.
 *   To it:   P send a D once there is one, T take so many bytes of that, 1 and 2 output, X exit, K die by a signal.
 *
 * Stdin may be meant for someone else, so a D leaves it as it is, wherever the system allows that.
 * It polls stdin, since a process that sleeps on it would be taken for one that waits for the user.
 */
export function relayScript(port: string, token: string): string {
  return String.raw`
my ($AF_INET, $SOCK_STREAM, $IPPROTO_TCP, $TCP_NODELAY, $MSG_PEEK) = (2, 1, 6, 1, 2);
my ($EINTR, $EAGAIN, $NONBLOCK) = (4, $^O eq 'linux' ? 11 : 35, 2);
my ($name, $folder) = splice @ARGV, 0, 2;
for (qw(PERL5OPT PERL_BADLANG)) {
  my $was = shift;
  if (length $was) { $ENV{$_} = substr $was, 1 } else { delete $ENV{$_} }
}
$0 = $name;
binmode $_ for STDIN, STDOUT, STDERR;
sub leave { syswrite STDERR, "retake: the stand-in for $name was called after its run had ended\n"; exit 126 }
my (@caught, $signalled, $stuck, %broken);
for my $signal (qw(HUP INT QUIT TERM USR1 USR2)) {
  $SIG{$signal} = sub { push @caught, $signal; $signalled = 1 } if $SIG{$signal} ne 'IGNORE';
}
@SIG{qw(PIPE ALRM)} = ('IGNORE', sub { $stuck = 1 });
socket my $from, $AF_INET, $SOCK_STREAM, 0;
my $family = $^O eq 'linux' ? pack('S', $AF_INET) : pack('C C', 16, $AF_INET);
connect $from, $family . pack('n C4 x8', ${port}, 127, 0, 0, 1) or leave();
setsockopt $from, $IPPROTO_TCP, $TCP_NODELAY, 1;
binmode(my $to = $from);
${FRAMES_IN_PERL}
sub report { put 'K', 'SIG' . shift @caught while @caught }

my $input = -t STDIN ? 'terminal' : -S STDIN ? 'socket' : !-p STDIN ? 'file' : ${TEE_CALL} ? 'pipe' : 'consumed';
my $terminal = $input ne 'terminal' ? '' : readlink('/proc/self/fd/0') || do { require POSIX; POSIX::ttyname(0) };
my ($held, $copy, $copier) = ('');
sub peek {
  my $bytes = '';
  if ($input eq 'socket') { recv STDIN, $bytes, 65536, $MSG_PEEK }
  elsif ($input eq 'file') { sysseek STDIN, -sysread(STDIN, $bytes, 65536), 1 }
  elsif ($input eq 'pipe') {
    unless ($copy) { pipe $copy, $copier; binmode $copy }
    my $count = syscall ${TEE_CALL}, 0, fileno $copier, 65536, $NONBLOCK;
    if ($count < 0) { $input = 'consumed' unless $! == $EAGAIN || $! == $EINTR; return }
    sysread $copy, $bytes, $count if $count;
  }
  else { sysread STDIN, $held, 65536 unless length $held; $bytes = $held }
  $bytes;
}
sub take {
  if ($input eq 'consumed') { substr $held, 0, $_[0], '' }
  elsif (readable 0, \*STDIN) { sysread STDIN, my $bytes, $_[0] }
}
# A caller that has sent a signal may never read again.
sub output {
  my ($stream, $bytes) = @_;
  while (length $bytes and !$stuck and !$broken{$stream}) {
    alarm 1 if $signalled;
    my $count = syswrite $stream == 1 ? STDOUT : STDERR, $bytes;
    my $error = $! + 0;
    alarm 0;
    if ($count) { substr $bytes, 0, $count, '' }
    elsif ($error == $EAGAIN || $error == $EINTR) { select undef, undef, undef, 0.001 }
    else { $broken{$stream} = 1; put 'B', $stream }
    report;
  }
}

put 'H', join '', map { "$_\0" } '${token}', $folder, umask, $input, $terminal, scalar @ARGV, @ARGV, map { "$_=$ENV{$_}" } keys %ENV;
my $pause;
while (1) {
  report;
  if ($pause and (length $held or readable 0, \*STDIN)) {
    my $bytes = peek;
    if (defined $bytes) { put 'D', $bytes; $pause = 0 }
  }
  $pause *= 1.5 if $pause < 0.02;
  next unless readable $pause || 0.25, $from;
  for (frames) {
    my ($kind, $body) = @$_;
    if ($kind eq 'P') { $pause = 0.0002 }
    elsif ($kind eq 'T') { take $body }
    elsif ($kind eq 'X') { exit $body }
    elsif ($kind eq 'K') { $SIG{$body} = 'DEFAULT'; kill $body, $$; exit 128 }
    else { output $kind, $body }
  }
}`;
}

/** The file on PATH. It keeps the caller's settings for Perl from the relay, which would load modules or warn of a locale. */
export function launcherScript(perl: string, relay: string, name: string): string {
  const kept = '"${PERL5OPT+=}$PERL5OPT" "${PERL_BADLANG+=}$PERL_BADLANG"';
  return [
    '#!/bin/sh',
    '{ true 9<&0; } 2>/dev/null || exec </dev/null',
    `set -- ${inQuotes(name)} "$PWD" ${kept} "$@"`,
    `PERL5OPT= PERL_BADLANG=0 exec ${inQuotes(perl)} -C0 ${inQuotes(relay)} "$@"`,
    '',
  ].join('\n');
}

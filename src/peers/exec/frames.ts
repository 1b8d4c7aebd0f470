import type { Readable, Writable } from 'node:stream';

/* Between Retake and its two Perl scripts, a frame is a letter, a 32-bit length and a body. */

const HEAD = 5;

/** The Perl side, given the handles `$from` and `$to`, and a `leave` for when either has closed. */
export const FRAMES_IN_PERL = String.raw`
my $unread = '';
sub put {
  my $frame = pack 'a N/a', @_;
  while (length $frame) {
    my $count = syswrite $to, $frame;
    if ($count) { substr $frame, 0, $count, '' } elsif ($! != 4) { leave() }
  }
}
sub frames {
  sysread $from, $unread, 65536, length $unread or leave();
  my @frames;
  while (length $unread >= 5 and length $unread >= 5 + unpack 'x N', $unread) {
    push @frames, [unpack 'a N/a', $unread];
    substr $unread, 0, 5 + length $frames[-1][1], '';
  }
  @frames;
}
sub readable {
  my ($seconds, @handles) = @_;
  my $bits = '';
  vec($bits, fileno $_, 1) = 1 for @handles;
  select($bits, undef, undef, $seconds) > 0 ? grep { vec $bits, fileno $_, 1 } @handles : ();
}`;

/** Returns false if the other side is behind. */
export function writeFrame(to: Writable, kind: string, body: Buffer | string = ''): boolean {
  const [head, bytes] = [Buffer.alloc(HEAD, kind), typeof body === 'string' ? Buffer.from(body) : body];
  head.writeUInt32BE(bytes.length, 1);
  return !to.writable || to.write(Buffer.concat([head, bytes]));
}

export function readFrames(from: Readable, listener: (kind: string, body: Buffer) => void): void {
  let unread = Buffer.alloc(0);
  from.on('data', (chunk: Buffer) => {
    unread = Buffer.concat([unread, chunk]);
    while (unread.length >= HEAD && unread.length >= HEAD + unread.readUInt32BE(1)) {
      const frame = unread.subarray(0, HEAD + unread.readUInt32BE(1));
      unread = unread.subarray(frame.length);
      listener(frame.toString('latin1', 0, 1), frame.subarray(HEAD));
    }
  });
}

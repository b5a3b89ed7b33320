import '../threads.dart';
import 'peer.dart';

/// How sound is written, in one channel.
enum VoiceCodec {
  /// One packet in a frame.
  opus,

  /// 16 bits a sample, the low byte first.
  pcm,
}

/// A spoken conversation. What the agent says comes in [Peer.events].
final class Voice {
  const Voice(this._peer, this.thread);

  final Peer _peer;
  final Thread thread;

  /// Sends up to 120 ms of sound, as the next frame.
  void send(List<int> sound) => _peer.sendAudio(sound);

  /// Begins an utterance, and interrupts the agent.
  void press() => _peer.emit('voice.press');

  /// Ends the utterance.
  void release() => _peer.emit('voice.release');

  /// Stops the agent, with no utterance.
  void interrupt() => _peer.emit('voice.interrupt');

  Future<void> stop() => _peer.call('voice.stop');
}

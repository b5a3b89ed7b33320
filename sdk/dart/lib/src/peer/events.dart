import 'dart:typed_data';

import '../exceptions.dart';
import '../json.dart';

/// What the host sends outside calls.
sealed class PeerEvent {
  const PeerEvent();

  factory PeerEvent.of(String name, Object? data) => switch ((name, data)) {
    ('voice.state', {'state': final String state}) => VoiceState(state),
    ('voice.caption', {'role': final String role, 'text': final String text} && final Json json) =>
      Caption(role, text, json.field('speaker')),
    ('voice.hush', {'sequence': final int sequence}) => Hush(sequence),
    ('voice.failed', {'error': {'message': String()} && final Json error}) => VoiceFailed(
      ApiException(error),
    ),
    _ => OtherEvent(name, data),
  };
}

/// 20 ms of the agent's voice. Play it as it comes.
final class Audio extends PeerEvent {
  const Audio(this.sequence, this.sound);

  final int sequence;
  final Uint8List sound;
}

final class VoiceState extends PeerEvent {
  const VoiceState(this.state);

  /// `hearing`, `thinking`, `speaking` or `idle`.
  final String state;
}

/// A sentence of the `user` or the `assistant`.
final class Caption extends PeerEvent {
  const Caption(this.role, this.text, this.speaker);

  final String role, text;

  /// Who spoke, if the agent has a recogniser that could tell.
  final String? speaker;
}

/// Drop the sound before that number which is not yet played.
final class Hush extends PeerEvent {
  const Hush(this.sequence);

  final int sequence;

  /// Whether that sound is among it. Numbers wrap around.
  bool drops(Audio audio) => (audio.sequence - sequence).toSigned(32) < 0;
}

/// The agent cannot answer. Its fallback follows.
final class VoiceFailed extends PeerEvent {
  const VoiceFailed(this.error);

  final ApiException error;
}

/// One that this release has no type for.
final class OtherEvent extends PeerEvent {
  const OtherEvent(this.name, this.data);

  final String name;
  final Object? data;
}

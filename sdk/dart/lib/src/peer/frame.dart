import 'dart:convert';
import 'dart:typed_data';

const framePrefix = 6, largestFrame = 16384, largestHead = 4096;

/// Each one's index is its byte.
enum Kind {
  /// One that a later host has added.
  other,
  call,
  reply,
  data,
  cancel,
  credit,
  event,
  note,
  audio;

  bool get hasHead => this == call || this == reply || this == event || this == note;
}

/// One message of the peer protocol.
final class Frame {
  const Frame(
    this.kind, {
    this.id = 0,
    this.isLast = false,
    this.line = '',
    this.fields = const {},
    this.body = const [],
    this.credit = 0,
  });

  /// Throws a [FormatException].
  factory Frame.decode(Uint8List message) {
    if (message.length < framePrefix || message.length > largestFrame) {
      throw FormatException(
        'a frame has ${message.length} bytes, not $framePrefix to $largestFrame',
      );
    }
    final numbers = ByteData.sublistView(message);
    final kind = Kind.values.elementAtOrNull(message[0]) ?? Kind.other;
    final (id, isLast) = (numbers.getUint32(2), message[1].isOdd);
    if (kind == Kind.credit) {
      if (message.length < framePrefix + 4) throw const FormatException('a credit is too short');
      return Frame(kind, id: id, credit: numbers.getUint32(framePrefix));
    }
    if (!kind.hasHead) {
      return Frame(kind, id: id, isLast: isLast, body: Uint8List.sublistView(message, framePrefix));
    }
    const start = framePrefix + 2;
    final end = message.length < start ? start : start + numbers.getUint16(framePrefix);
    if (message.length < end) throw const FormatException('a frame ends within its head');
    final (line, fields) = _parseHead(utf8.decode(Uint8List.sublistView(message, start, end)));
    final body = Uint8List.sublistView(message, end);
    return Frame(kind, id: id, isLast: isLast, line: line, fields: fields, body: body);
  }

  final Kind kind;

  /// A call's, or a sound's sequence number.
  final int id;

  /// Whether it ends its sender's body.
  final bool isLast;
  final String line;

  /// Their names are in lower case once they are decoded.
  final Map<String, String> fields;
  final List<int> body;
  final int credit;

  /// Throws an [ArgumentError] for a frame that the host would refuse, or would read otherwise.
  Uint8List encode() {
    final head = kind.hasHead ? _head() : null;
    final start =
        framePrefix +
        (kind == Kind.credit
            ? 4
            : head == null
            ? 0
            : 2 + head.length);
    if (start + body.length > largestFrame) {
      throw ArgumentError(
        'a frame of ${start + body.length} bytes is over the limit of $largestFrame',
      );
    }
    final message = Uint8List(start + body.length)..setAll(start, body);
    final numbers = ByteData.sublistView(message)
      ..setUint8(0, kind.index)
      ..setUint8(1, isLast ? 1 : 0)
      ..setUint32(2, id);
    if (kind == Kind.credit) numbers.setUint32(framePrefix, credit);
    if (head != null) {
      numbers.setUint16(framePrefix, head.length);
      message.setAll(framePrefix + 2, head);
    }
    return message;
  }

  Uint8List _head() {
    final lines = [line, for (final MapEntry(:key, :value) in fields.entries) '$key: $value'];
    if (line.isEmpty ||
        lines.any((line) => line.contains('\n') || line.contains('\r')) ||
        fields.keys.any((name) => name.isEmpty || name.contains(':'))) {
      throw ArgumentError('a method, an event and each field are one line of text');
    }
    final head = utf8.encode(lines.join('\n'));
    return head.length <= largestHead
        ? head
        : throw ArgumentError('a head of ${head.length} bytes is over the limit of $largestHead');
  }

  static (String, Map<String, String>) _parseHead(String head) {
    final [line, ...rest] = head.split('\n');
    if (line.trim().isEmpty) throw const FormatException('a head is empty');
    if (rest.lastOrNull == '') rest.removeLast();
    final fields = <String, String>{};
    for (final field in rest) {
      final colon = field.indexOf(':');
      if (colon < 0) throw const FormatException('a field has no colon');
      final value = field.substring(colon + 1).trim();
      final name = field.substring(0, colon).trim().toLowerCase();
      fields.update(name, (earlier) => '$earlier, $value', ifAbsent: () => value);
    }
    return (line.trim(), fields);
  }
}

import 'dart:convert';
import 'dart:math';
import 'dart:typed_data';

/// What a request sends. It may be opened more than once, since a request may be repeated.
final class Body {
  /// As in `Body.stream(file.openRead, length: await file.length())`.
  const Body.stream(this.open, {this.length, this.type});

  Body.bytes(List<int> bytes, {String? type})
    : this.stream(() => _pieces(bytes), length: bytes.length, type: type);

  Body.text(String text) : this.bytes(utf8.encode(text));

  Body.json(Object? value) : this.bytes(utf8.encode(jsonEncode(value)), type: 'application/json');

  final Stream<List<int>> Function() open;
  final int? length;

  /// The `Content-Type`.
  final String? type;

  /// Each piece that is taken shows progress, which a slow upload needs against the time limit.
  static Stream<List<int>> _pieces(List<int> bytes) async* {
    const size = 1 << 16;
    final whole = bytes is Uint8List ? bytes : Uint8List.fromList(bytes);
    for (var start = 0; start < whole.length; start += size) {
      yield Uint8List.sublistView(whole, start, min(start + size, whole.length));
    }
  }
}

import 'dart:typed_data';

import 'exceptions.dart';
import 'json.dart';

/// The fields of one block. Unlike a browser's event, it may have only an id.
typedef ServerEvent = ({String name, String? id, String data});

/// Reads server-sent events, as the HTML standard defines them, from pieces of any size.
final class SseParser {
  SseParser({this.limit = 64 << 20});

  static const _cr = 13, _lf = 10;

  /// The bytes that one event may have.
  final int limit;

  final _line = BytesBuilder();
  final _data = <String>[];
  var _name = '';
  String? _id;
  var _size = 0;
  var _afterCr = false;

  /// Gives the events that this piece completes. Throws past the [limit].
  List<ServerEvent> add(List<int> piece) {
    final events = <ServerEvent>[];
    for (final byte in piece) {
      final endsCrLf = _afterCr && byte == _lf;
      _afterCr = byte == _cr;
      if (byte != _cr && byte != _lf) {
        if (++_size > limit) {
          throw UnexpectedAnswerException('an event is over the limit of $limit bytes');
        }
        _line.addByte(byte);
      } else if (!endsCrLf) {
        if (_endLine() case final event?) events.add(event);
      }
    }
    return events;
  }

  ServerEvent? _endLine() {
    // The decoder also drops the byte order mark that a stream may begin with.
    final line = lenientText(_line.takeBytes());
    if (line.isEmpty) return _endBlock();
    final colon = line.contains(':') ? line.indexOf(':') : line.length;
    final rest = colon == line.length ? '' : line.substring(colon + 1);
    final value = rest.startsWith(' ') ? rest.substring(1) : rest;
    switch (line.substring(0, colon)) {
      case 'event':
        _name = value;
      case 'id' when value.isNotEmpty:
        _id = value;
      case 'data':
        _data.add(value);
    }
    return null;
  }

  ServerEvent? _endBlock() {
    final isEvent = _data.isNotEmpty || _id != null;
    final event = (name: _name, id: _id, data: _data.join('\n'));
    _data.clear();
    _name = '';
    _id = null;
    _size = 0;
    return isEvent ? event : null;
  }
}

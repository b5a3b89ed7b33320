import 'dart:math';

import 'exceptions.dart';
import 'transport/transport.dart';

/// A body that is still arriving.
final class Download {
  const Download._(this.bytes, this.size, this.headers);

  /// Listen to it once. To cancel the subscription ends the download.
  final Stream<List<int>> bytes;

  /// That of the whole, whatever the range, if it is known.
  final int? size;

  /// Their names are in lower case.
  final Map<String, String> headers;
}

/// The bytes from [start], and before [end].
final class ByteRange {
  ByteRange(this.start, this.end) {
    if (start < 0 || (end ?? start + 1) <= start) {
      throw ArgumentError('there is no range from byte $start to byte $end');
    }
  }

  final int start;
  final int? end;

  bool get _isAll => start == 0 && end == null;

  Map<String, String> get headers => {
    if (!_isAll) 'range': 'bytes=$start-${end == null ? '' : end! - 1}',
  };

  /// This part of the answer, also if a service has sent the whole.
  Download of(Response response) {
    final Response(:status, :headers, :body) = response;
    final size = status == 206
        ? headers['content-range']?.split('/').last
        : headers['content-length'];
    return Download._(
      status == 206 || _isAll ? body : _cut(body),
      int.tryParse(size ?? ''),
      headers,
    );
  }

  Stream<List<int>> _cut(Stream<List<int>> whole) async* {
    var passed = 0;
    await for (final piece in whole) {
      final from = max(start - passed, 0);
      final to = min((end ?? passed + piece.length) - passed, piece.length);
      if (from < to) yield piece.sublist(from, to);
      passed += piece.length;
      if (end case final end? when passed >= end) return;
    }
    if (passed < start) {
      final message = 'the range begins at byte $start, and there are only $passed';
      throw ApiException({'code': 'range_not_satisfiable', 'message': message}, status: 416);
    }
  }
}

import 'dart:convert';

/// A JSON object. The types of answers are views of one, so fields that a later host adds are kept.
typedef Json = Map<String, Object?>;

extension Fields on Json {
  T field<T>(String name) => this[name] as T;

  List<T> list<T>(String name) => (this[name] as List<Object?>? ?? const []).cast<T>();

  DateTime time(String name) => DateTime.parse(field(name));

  DateTime? optionalTime(String name) => this[name] == null ? null : time(name);
}

/// Null for text that is not JSON.
Object? tryDecode(String text) {
  try {
    return jsonDecode(text);
  } on FormatException {
    return null;
  }
}

/// Text to show, of bytes that may be anything.
String lenientText(List<int> bytes) => utf8.decode(bytes, allowMalformed: true);

/// What needs `dart:io`, and so is not for the web.
library;

export 'src/peer/web_socket_channel.dart';
export 'src/transport/io.dart' show IoTransport;

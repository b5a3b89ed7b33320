import 'dart:js_interop';
import 'dart:js_interop_unsafe';

@JS('process.env')
external JSObject get _environment;

String variable(String name) => _environment.getProperty<JSString>(name.toJS).toDart;

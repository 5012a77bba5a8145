// The structs and functions of dottok_managed.h and src/glue.c.

import 'dart:ffi';

import 'locating.dart';

final class NativeError extends Struct {
  @Int32()
  external int status;
  @Int32()
  external int kind;
  @Uint32()
  external int messageSize;
  @Array(500)
  external Array<Uint8> message;
}

final class NativeSettings extends Struct {
  @Array(3)
  external Array<Pointer<Void>> allocator;
  @Size()
  external int cacheSize;
  @Uint32()
  external int borrowsFile;
}

final class NativeRequest extends Struct {
  @Uint32()
  external int call;
  @Uint32()
  external int flags;
  external Pointer<Uint16> text;
  @Size()
  external int textSize;
  external Pointer<Uint32> textEnds;
  @Size()
  external int textCount;
  external Pointer<Uint32> ids;
  @Size()
  external int idCount;
  external Pointer<Uint32> words;
  @Size()
  external int wordCount;
}

final class NativeReply extends Struct {
  external Pointer<Void> data;
  @Size()
  external int count;
  @Size()
  external int itemSize;
  external Pointer<Uint32> words;
  @Size()
  external int wordCount;
  external Pointer<Void> lease;
}

typedef Address = Pointer<Void>;

final _library = openLibrary();

final managedOpen = _library.lookupFunction<
  Address Function(Address, Size, Pointer<NativeSettings>, Pointer<NativeError>),
  Address Function(Address, int, Pointer<NativeSettings>, Pointer<NativeError>)
>('dottok_managed_open');

final managedClose = _library.lookupFunction<Void Function(Address), void Function(Address)>('dottok_managed_close');

// No leaf call: a long text would stop every isolate's garbage collection.
final managedCall = _library.lookupFunction<
  Int32 Function(Address, Pointer<NativeRequest>, Pointer<NativeReply>, Pointer<NativeError>),
  int Function(Address, Pointer<NativeRequest>, Pointer<NativeReply>, Pointer<NativeError>)
>('dottok_managed_call');

final managedRelease = _library
    .lookupFunction<Void Function(Pointer<NativeReply>), void Function(Pointer<NativeReply>)>(
      'dottok_managed_release',
      isLeaf: true,
    );

final dartAllocate = _library.lookupFunction<Address Function(Size), Address Function(int)>('dottok_dart_allocate');

final dartFreeAddress = _library.lookup<NativeFinalizerFunction>('dottok_dart_free');

final dartFree = dartFreeAddress.asFunction<void Function(Address)>();

final dartAttach = _library
    .lookupFunction<Void Function(Address, Handle, Address, IntPtr), void Function(Address, Object, Address, int)>(
      'dottok_dart_attach',
    );

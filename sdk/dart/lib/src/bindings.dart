// The functions of dottok_managed.h and src/glue.c.

import 'dart:ffi';

import 'abi.dart' as abi;
import 'locating.dart';

typedef NativeError = abi.Error;
typedef NativeSettings = abi.Settings;
typedef NativeRequest = abi.Request;
typedef NativeReply = abi.Reply;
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

final managedDropAddress = _library.lookup<NativeFinalizerFunction>('dottok_managed_drop');

final managedDrop = managedDropAddress.asFunction<void Function(Address)>();

final dartAllocate = _library.lookupFunction<Address Function(Size), Address Function(int)>('dottok_dart_allocate');

final dartFreeAddress = _library.lookup<NativeFinalizerFunction>('dottok_dart_free');

final dartFree = dartFreeAddress.asFunction<void Function(Address)>();

final dartAttach = _library
    .lookupFunction<Void Function(Address, Handle, Address, IntPtr), void Function(Address, Object, Address, int)>(
      'dottok_dart_attach',
    );

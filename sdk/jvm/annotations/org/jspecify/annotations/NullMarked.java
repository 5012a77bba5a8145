package org.jspecify.annotations;

/** Tells Kotlin that nothing is null unless it says so. Kotlin goes by the name, so this class is not shipped. */
public @interface NullMarked {}

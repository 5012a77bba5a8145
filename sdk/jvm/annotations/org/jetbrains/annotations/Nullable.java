package org.jetbrains.annotations;

/**
 * Tells Kotlin what may be null. It is not shipped. JSpecify's own marks a type, and Kotlin complains of a type whose
 * annotation it can't find.
 */
public @interface Nullable {}

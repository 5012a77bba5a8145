<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN" "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is clang-format's job. -->
<module name="Checker">
    <module name="LineLength">
        <property name="max" value="120" />
    </module>
    <module name="TreeWalker">
        <module name="AvoidStarImport" />
        <module name="ConstantName" />
        <module name="CovariantEquals" />
        <module name="EmptyCatchBlock" />
        <module name="EqualsHashCode" />
        <module name="FinalClass" />
        <module name="HideUtilityClassConstructor" />
        <module name="IllegalCatch" />
        <module name="LocalVariableName" />
        <module name="MemberName" />
        <module name="MethodName" />
        <module name="MissingJavadocMethod" />
        <module name="MissingJavadocType" />
        <module name="ModifierOrder" />
        <module name="OverloadMethodsDeclarationOrder" />
        <module name="ParameterName" />
        <module name="SimplifyBooleanExpression" />
        <module name="StringLiteralEquality" />
        <module name="UnusedImports" />
    </module>
</module>

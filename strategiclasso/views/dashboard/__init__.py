"""The live dashboard: Mesa's SolaraViz, served on loopback with nothing sent anywhere."""

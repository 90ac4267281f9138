package engine

var SampleSeed = Training.sampleSeed

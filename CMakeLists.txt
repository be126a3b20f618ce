cmake_minimum_required(VERSION 3.22)
project(understudy LANGUAGES NONE)
